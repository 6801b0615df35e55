import { createHash } from 'node:crypto';
import type { SetReport } from '../../mask/mask.ts';
import { get, listAt } from '../../model/json.ts';
import { isChange } from '../../model/plan.ts';
import { changesOf, TOKEN_LENGTH, tokenOf } from './changes.ts';

/** A token for each change of the masked plan. A file has no size limit, so nothing is grouped as in a comment. */
export function planTokens({ objects }: SetReport): string {
  const changes = objects.filter(isChange).flatMap((object) => changesOf(object, { exact: true, commits: [] }));
  return changes.map(({ text }) => tokenOf(text)).join('');
}

/**
 * Ties the tokens in a plan-file to the changes that people read there, so that a damaged file is noticed. It covers only
 * ASCII, because a shell may save the other characters in another code page.
 * `texts` are the entries of the objects as compact JSON. The writer has them already, and they may be many megabytes.
 */
export function planChecksum(file: unknown, texts: readonly string[] = []): string {
  const sets = listAt(file, 'sets').map((set) => [get(set, 'name'), get(set, 'namespace')]);
  const subject = [get(file, 'name'), get(file, 'environment'), sets, get(file, 'review')];
  const checksum = createHash('sha256');
  const cover = (json: string): unknown => checksum.update(json.replace(/[^ -~]+/g, ''), 'latin1');
  cover(JSON.stringify(subject));
  for (const [index, object] of listAt(file, 'objects').entries()) {
    if (get(object, 'action') !== 'unchanged') cover(texts[index] ?? JSON.stringify(object));
  }
  return checksum.digest('base64').slice(0, TOKEN_LENGTH);
}
