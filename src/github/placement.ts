import type { Subject } from '../model/outcome.ts';
import type { Marker } from './marker.ts';

/** A comment of ours. */
export interface Comment {
  readonly id: number;
  readonly url: string;
  readonly body: string;
  readonly marker: Marker;
}

/** What a run has to say. */
export interface News extends Pick<Marker, 'run' | 'head' | 'merged' | 'review'> {
  readonly subject: Subject;
  /** Worth a comment on a pull request that has none yet. */
  readonly notable: boolean;
}

export interface Placement {
  readonly comment?: Comment;
  /** Absent when nothing is to be written. */
  readonly marker?: Marker;
  /** Left by runs that each found no comment at the same moment. */
  readonly duplicates: readonly Comment[];
}

/** The subject's comments, the most current first. What is unknown about the subject matches anything. */
export function commentsOf(comments: readonly Comment[], { name, namespace, cluster }: Subject): Comment[] {
  return comments
    .filter(({ marker }) => marker.name === name)
    .filter(({ marker }) => marker.namespace === (namespace ?? marker.namespace))
    .filter(({ marker }) => marker.cluster === (cluster?.id ?? marker.cluster))
    .sort(({ marker: a }, { marker: b }) => Number(b.merged) - Number(a.merged) || b.run - a.run);
}

function supersedes(shown: Marker, news: News): boolean {
  if (shown.merged !== news.merged) return shown.merged;
  return shown.run > news.run && shown.head !== news.head;
}

/** Decides which comment a run writes, if any, and under which marker. */
export function place(comments: readonly Comment[], news: News): Placement {
  const { subject, run, head, merged } = news;
  const [comment, ...duplicates] = commentsOf(comments, subject);
  const shown = comment?.marker;

  // A run that failed before it knew its cluster cannot choose among several comments, and a single one that this
  // workflow run wrote belongs to another job of its matrix.
  if (!subject.cluster && (duplicates.length > 0 || shown?.run === run)) return { duplicates: [] };
  if (shown ? supersedes(shown, news) : !news.notable) return { comment, duplicates: [] };

  const [namespace, cluster] = [subject.namespace ?? shown?.namespace, subject.cluster?.id ?? shown?.cluster];
  if (!namespace || !cluster) return { duplicates: [] };
  // A merge never records its own plan as reviewed, or re-running a refused apply would let it through.
  const review = merged ? (shown?.head === head ? shown.review : undefined) : news.review;
  const latest = Math.max(run, shown?.run ?? 0);
  return { comment, duplicates, marker: { name: subject.name, namespace, cluster, run: latest, head, merged, review } };
}
