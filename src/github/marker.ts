import { dig, textAt } from '../model/json.ts';

/**
 * The first line of a comment, hidden by Markdown. Later releases must go on reading it:
 *
 *     <!-- fieldwise:v1 {"name":"shop","namespace":"shop","cluster":"…","run":7,"head":"…","merged":false,"review":…} -->
 *
 * It is one JSON object with `<`, `>` and `@` written as `\uXXXX`, so that it can neither end the HTML comment nor
 * mention anyone. Unknown keys are ignored: a new key needs no new version, a new meaning for an old key does.
 */
export interface Marker {
  readonly name: string;
  readonly namespace: string;
  /** The id of the subject's cluster. */
  readonly cluster: string;
  /** `GITHUB_RUN_ID`, which grows with each run and stays the same on a re-run. */
  readonly run: number;
  /** The pull request's head commit. */
  readonly head: string;
  /** The comment shows the result of the merge. */
  readonly merged: boolean;
  /** What the plan of `head` showed, for `parseReview`. Absent if no plan did. */
  readonly review?: unknown;
}

export function printMarker({ name, namespace, cluster, run, head, merged, review }: Marker): string {
  const json = JSON.stringify({ name, namespace, cluster, run, head, merged, review });
  return `<!-- fieldwise:v1 ${json.replace(/[<>@]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`)} -->`;
}

/** Only the very start of a body counts: further down stand quotations and text from manifests. */
export function parseMarker(body: string): Marker | undefined {
  let json: unknown;
  try {
    json = JSON.parse(/^<!-- fieldwise:v1 (\{[^>]*\}) -->/.exec(body)?.[1] ?? '');
  } catch {
    return undefined;
  }
  const [name, namespace, cluster, head] = ['name', 'namespace', 'cluster', 'head'].map((key) => textAt(json, key));
  const run = dig(json, 'run');
  if (!name || !namespace || !cluster || head === undefined || typeof run !== 'number') return undefined;
  return { name, namespace, cluster, run, head, merged: dig(json, 'merged') === true, review: dig(json, 'review') };
}
