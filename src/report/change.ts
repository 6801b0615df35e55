import { isList, isMap, type Json, parseJson } from '../model/json.ts';
import { CRD, type Identity, typeOf } from '../model/object.ts';
import { type Path, printPath } from '../model/path.ts';
import type { FieldChange } from '../model/plan.ts';
import { versionsGist, versionsLines } from './crd.ts';
import { hunks, signed } from './hunks.ts';
import { clip, joined, type Line, plural, type Text } from './text.ts';
import { unfold, yamlLines } from './yaml.ts';

function isVersions(id: Identity, { path, before, after }: FieldChange): boolean {
  return typeOf(id) === CRD && printPath(path) === '.spec.versions' && isList(before ?? []) && isList(after);
}

/** An embedded file's lines. JSON on one long line is spread out first, so that it too can be compared by line. */
function fileLines(text: string): string[] {
  try {
    if (text.length > 200 && /^[[{].*\n?$/.test(text)) return JSON.stringify(parseJson(text), null, 1).split('\n');
  } catch {
    // It only looked like JSON.
  }
  return text.split('\n');
}

function valueLines(value: Json | undefined): string[] {
  if (value === undefined) return [];
  return typeof value === 'string' && /\n|.{200}/.test(value) ? fileLines(value) : yamlLines(value, true);
}

function fieldLines(id: Identity, field: FieldChange): Line[] {
  const { path, before, after, reordered, random } = field;
  const summary = isVersions(id, field) ? versionsLines(before, after) : [];
  if (summary.length > 0) return summary;
  const [old, next] = [valueLines(before), valueLines(after)];
  if ([old, next].every((side) => side.length === 0 || side.at(-1) === '')) for (const side of [old, next]) side.pop();
  const lines = hunks(old, next);
  const remark = reordered ? ' (reordered)' : random ? ' (new on each render)' : '';
  const unseen: Line = { sign: '!', text: 'changed only in its layout, or in what is masked' };
  return [{ sign: '@', text: printPath(path) + remark }, ...(lines.length > 0 ? lines : [unseen])];
}

export function changeLines(id: Identity, fields: readonly FieldChange[]): Line[] {
  return fields.flatMap((field) => fieldLines(id, field));
}

/** A new object as YAML. A CRD's versions are named, and their schemas left to the manifest. */
export function creationLines(id: Identity, fields: readonly FieldChange[]): Line[] {
  const shown = fields.map((field) =>
    isVersions(id, field) ? { ...field, after: versionsLines(undefined, field.after).map(({ text }) => text) } : field,
  );
  return shown.length > 0 ? signed('+', yamlLines(unfold(shown))) : [];
}

function oneLine(value: Json): string {
  return typeof value === 'string' && /^\S.*$/.test(value) ? value : JSON.stringify(value);
}

/** Two values for a row. Where they are too long for it, the part in which they differ. */
export function briefly(before: Json | undefined, after: Json | undefined, width: number): [Text, Text] {
  const [old = '', next = ''] = [before, after].map((value) => (value === undefined ? '' : oneLine(value)));
  let shared = 0;
  while (shared < old.length && old[shared] === next[shared]) shared++;
  const from = Math.max(old.length, next.length) > width && shared > width / 2 ? shared - Math.floor(width / 3) : 0;
  const show = (text: string): Text =>
    text ? [{ code: clip(from ? `…${text.slice(from)}` : text, width) }] : ['none'];
  return [show(old), show(next)];
}

/** The end of a path, which is what tells a reader the field: `image`, `env[name="MODE"]`. */
function tailOf(path: Path): string {
  const last = path.findLastIndex((step) => typeof step === 'string' && step !== 'value');
  const [key = '', ...rest] = path.slice(Math.max(0, last));
  return clip(`${typeof key === 'string' ? key : printPath([key])}${printPath(rest)}`, 48);
}

function fieldGist(id: Identity, field: FieldChange, withValues: boolean): Text {
  const { path, op, before, after } = field;
  if (isVersions(id, field)) return [versionsGist(versionsLines(before, after))];
  const name = { code: tailOf(path) };
  if (op !== 'change') return [name, op === 'add' ? ' added' : ' removed'];
  const isPlain = [before, after].every(
    (value) => !isList(value) && !isMap(value) && !String(JSON.stringify(value)).includes('\\n'),
  );
  return withValues && isPlain ? [name, ' ', ...joined(briefly(before, after, 36), ' → ')] : [name];
}

/** What changes, short enough for a row. */
export function gistOf(id: Identity, fields: readonly FieldChange[]): Text {
  const gists = fields.slice(0, 50).map((field) => fieldGist(id, field, fields.length <= 2));
  const distinct = [...new Map(gists.map((gist) => [JSON.stringify(gist), gist])).values()];
  const isAll = fields.length <= 50 && distinct.length <= 3;
  return joined([...distinct.slice(0, 3), isAll ? [] : [`${plural(fields.length, 'field')} in all`]], ', ');
}
