import type { Subject } from '../model/outcome.ts';
import { type Client, delayAfter } from './client.ts';
import type { Event, Pull } from './event.ts';
import { parseMarker, printMarker } from './marker.ts';
import { type Comment, commentsOf, type News, place } from './placement.ts';
import { findPull, hasMoved } from './pull.ts';

/** Our comments on the pull request that a run belongs to. */
export interface Thread {
  /** The review in the subject's comment, if that is for the pull request's head commit. */
  review(subject: Subject): Promise<unknown>;
  /** Returns the URL of the subject's comment, if it has one afterwards. `text` must keep to the limit it is given. */
  post(
    news: Omit<News, 'run' | 'head' | 'merged'>,
    text: (limit: number, pull: Pull) => string,
  ): Promise<string | undefined>;
}

export interface ThreadOptions {
  readonly merge: boolean;
  /** Wait a few seconds for a pushed commit's pull request to appear. */
  readonly patient: boolean;
  readonly now?: () => number;
}

interface View {
  readonly pull: Pull;
  readonly comments: readonly Comment[];
  readonly moved: boolean;
}

const COMMENT_LIMIT = 65_536;
/** GitHub has no conditional write, so a view older than this is read again: a newer run may have commented since. */
const FRESH_FOR = 1000;

/** `GET /user` is refused for a job's token, while GraphQL answers for every kind of token. */
async function viewerOf({ octokit }: Client): Promise<string> {
  try {
    return (await octokit.graphql<{ viewer: { login: string } }>('query { viewer { login } }')).viewer.login;
  } catch (error) {
    if (delayAfter(error as Error, 1) !== undefined) throw error;
    return 'github-actions[bot]';
  }
}

/** Starts reading at once, so that only the write is left when the report is ready. */
export function openThread(client: Client, event: Event, { merge, patient, now = Date.now }: ThreadOptions): Thread {
  const { octokit, repo, persist } = client;
  let viewer: string | undefined;

  async function look(pull: Pull): Promise<View> {
    const [login, all, moved] = await Promise.all([
      viewer ?? viewerOf(client),
      octokit.paginate(octokit.rest.issues.listComments, { ...repo, issue_number: pull.number, per_page: 100 }),
      !merge && hasMoved(client, pull),
    ]);
    viewer = login;
    const comments = all.flatMap(({ id, html_url: url, body = '', user }) => {
      // Anyone can paste a marker. GraphQL may name an app without the suffix that REST gives it.
      const marker = user?.login === login || user?.login === `${login}[bot]` ? parseMarker(body) : undefined;
      return marker ? [{ id, url, body, marker }] : [];
    });
    return { pull, comments, moved };
  }

  async function write(
    { pull, comments, moved }: View,
    ...[said, text]: Parameters<Thread['post']>
  ): Promise<string | undefined> {
    // The run for a newer commit may have found nothing to say, and so have left no comment to outrank this one.
    const notable = said.notable && !moved;
    const news = { ...said, notable, run: event.provenance.run ?? 0, head: pull.head, merged: merge };
    const { comment, marker, duplicates } = place(comments, news);
    if (!marker) return comment?.url;
    const top = `${printMarker(marker)}\n\n`;
    const body = `${top}${text(COMMENT_LIMIT - top.length, pull)}`.trimEnd();
    const { issues } = octokit.rest;
    if (!comment) return (await issues.createComment({ ...repo, issue_number: pull.number, body })).data.html_url;
    if (body !== comment.body) await issues.updateComment({ ...repo, comment_id: comment.id, body });
    await Promise.allSettled(duplicates.map(({ id }) => issues.deleteComment({ ...repo, comment_id: id })));
    return comment.url;
  }

  const early = findPull(client, event, patient).then((pull) => pull && persist(() => look(pull)));
  const earlyTime = early.then(now, now);

  return {
    async review(subject): Promise<unknown> {
      const view = await early;
      const marker = view && commentsOf(view.comments, subject)[0]?.marker;
      return subject.cluster && marker?.head === view?.pull.head ? marker?.review : undefined;
    },
    async post(news, text): Promise<string | undefined> {
      const time = await earlyTime;
      const fresh = now() - time < FRESH_FOR;
      const view = await (fresh ? early : early.catch(() => undefined));
      const pull = view?.pull ?? (await findPull(client, event, false));
      if (!pull) return undefined;
      return persist(async (attempt) => write(view && fresh && attempt === 1 ? view : await look(pull), news, text));
    },
  };
}
