import { isDeepStrictEqual as same } from 'node:util';
import { at, content, differences, isItem, parsePath } from './fields.ts';

function put(object, path, value, after): void {
  const [parentPath, step] = [path.slice(0, -1), path.at(-1)];
  if (at(object, parentPath) === undefined) put(object, parentPath, typeof step === 'string' ? {} : [], after);
  const parent = at(object, parentPath);
  if (typeof step === 'string') parent[step] = value;
  // A plan does not say where in a keyed list a new item goes.
  else parent.splice(at(after, parentPath)?.findIndex(isItem(step)) ?? 0, 0, value);
}

function remove(object, path, after): void {
  const [parentPath, step] = [path.slice(0, -1), path.at(-1)];
  const parent = at(object, parentPath);
  if (typeof step === 'string') delete parent[step];
  else parent.splice(parent.findIndex(isItem(step)), 1);
  // Nor does it say whether a map or a list goes with its last member.
  if (Object.keys(parent).length === 0 && at(after, parentPath) === undefined) remove(object, parentPath, after);
}

/** A new order of a keyed list is written as its items' keys, before and after. */
function reordered(list, { before, after }) {
  if (![list, before, after].every((side) => Array.isArray(side) && side.length === list.length)) return undefined;
  if (!before.every((key, index) => isItem({ key })(list[index]))) return undefined;
  return after.map((key) => list.find(isItem({ key })));
}

/** How a plan's fields fail to be the whole way from one state to the other, with no idle step. */
export function replayFaults(fields, liveBefore, liveAfter): string[] {
  const [object, after] = [content(liveBefore), content(liveAfter, liveBefore)];
  const faults: string[] = [];
  const additionsLast = fields.toSorted((a, b) => Number(a.op === 'add') - Number(b.op === 'add'));
  for (const listed of additionsLast) {
    const path = parsePath(listed.path);
    const found = at(object, path);
    const masked = object.kind === 'Secret' && path[0] === 'data';
    const field = masked ? { ...listed, before: found, after: at(after, path) } : listed;
    const order = field.op === 'change' && !same(found, field.before) && reordered(found, field);
    const op = field.before === undefined ? 'add' : field.after === undefined ? 'remove' : 'change';
    if (same(field.before, field.after)) faults.push(`${listed.path} is listed and does not change`);
    else if (op !== field.op) faults.push(`${listed.path} is listed as ${field.op}, not ${op}`);
    else if (!order && !same(found, field.before)) faults.push(`${listed.path} was ${JSON.stringify(found)}`);
    else if (op === 'remove') remove(object, path, after);
    else put(object, path, order || structuredClone(field.after), after);
  }
  return [...faults, ...differences(object, after).map((difference) => `by the plan, ${difference}`)];
}
