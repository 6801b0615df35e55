import { diffArrays } from 'diff';
import { clip, type Line } from './text.ts';

const CONTEXT = 2;
const WIDE = 160;
/** The search takes the square of this. Past it, the changed stretch is shown as replaced. */
const MOST_EDITS = 1000;

function sharedEnds<T>(a: ArrayLike<T>, b: ArrayLike<T>): [head: number, tail: number] {
  const most = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < most && a[head] === b[head]) head++;
  while (tail < most - head && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++;
  return [head, tail];
}

export function signed(sign: Line['sign'], texts: readonly string[]): Line[] {
  return texts.map((text) => ({ sign, text }));
}

function compare(before: readonly string[], after: readonly string[]): Line[] {
  const [head, tail] = sharedEnds(before, after);
  const [old, next] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  const middle = diffArrays(old, next, { maxEditLength: MOST_EDITS })?.flatMap(({ added, removed, value }) =>
    signed(added ? '+' : removed ? '-' : ' ', value),
  );
  return [
    ...signed(' ', before.slice(0, head)),
    ...(middle ?? [...signed('-', old), ...signed('+', next)]),
    ...signed(' ', before.slice(before.length - tail)),
  ];
}

/** A long line that replaces another, without the far ends that the two share. */
function narrowed(line: Line, other: Line): Line {
  if (Math.min(line.text.length, other.text.length) <= WIDE) return line;
  const [head = 0, tail = 0] = sharedEnds(line.text, other.text).map((shared) => Math.max(0, shared - 30));
  return { ...line, text: `${head ? '…' : ''}${line.text.slice(head, line.text.length - tail)}${tail ? '…' : ''}` };
}

/** The lines that differ, with a few around them. */
export function hunks(before: readonly string[], after: readonly string[]): Line[] {
  const lines = compare(before, after);
  const isShown = (at: number): boolean =>
    lines.slice(Math.max(0, at - CONTEXT), at + CONTEXT + 1).some(({ sign }) => sign !== ' ');
  const shown = lines.flatMap((line, at): Line[] => {
    if (line.sign === ' ')
      return isShown(at) ? [{ ...line, text: clip(line.text, WIDE) }] : isShown(at + 1) ? signed(' ', ['…']) : [];
    const other = lines[line.sign === '-' ? at + 1 : at - 1];
    return [other && other.sign !== ' ' && other.sign !== line.sign ? narrowed(line, other) : line];
  });
  return shown;
}
