import { dig, equal, get, isList, isMap, type Json, type JsonList, keysOf, listAt, textAt } from '../model/json.ts';
import { type Path, printPath } from '../model/path.ts';
import { clip, type Line, plural } from './text.ts';

const PROSE = new Set(['description', 'title', 'example', 'externalDocs']);
const NESTED = new Set(['properties', 'items', 'additionalProperties']);

/** What differs between two schemas of one version. */
interface Findings {
  readonly lines: Line[];
  reworded: number;
}

function brief(value: Json | undefined): string {
  return value === undefined ? 'none' : clip(JSON.stringify(value), 100);
}

function without(list: Json | undefined, others: Json | undefined): JsonList {
  const known = new Set(isList(others) ? others.map((item) => JSON.stringify(item)) : []);
  return isList(list) ? list.filter((item) => !known.has(JSON.stringify(item))) : [];
}

/** Whether a keyword's change can make the server refuse, or drop, what it accepts today. */
function tightens(keyword: string, before: Json | undefined, after: Json | undefined): boolean {
  if (/^(?:nullable|x-kubernetes-(?:preserve-unknown-fields|int-or-string))$/.test(keyword)) return after !== true;
  if (after === undefined || keyword === 'default' || /^x-kubernetes-(?:list|map)-/.test(keyword)) return false;
  if (keyword === 'required' || keyword === 'x-kubernetes-validations') return without(after, before).length > 0;
  if (before === undefined) return true;
  if (keyword === 'enum') return without(before, after).length > 0;
  if (keyword.startsWith('max')) return Number(after) < Number(before);
  return keyword.startsWith('min') ? Number(after) > Number(before) : true;
}

function describe(before: Json | undefined, after: Json | undefined): string {
  if (!isList(before ?? []) || !isList(after ?? [])) return `${brief(before)} → ${brief(after)}`;
  const items = (sign: string, list: JsonList): string[] => list.map((item) => sign + brief(get(item, 'rule') ?? item));
  return [...items('+', without(after, before)), ...items('-', without(before, after))].join(' ') || 'reordered';
}

function compare(before: Json | undefined, after: Json | undefined, path: Path, findings: Findings): void {
  if (equal(before, after)) return;
  const at = printPath(path).replaceAll('[0]', '[]') || '.';
  if (before === undefined || after === undefined) {
    findings.lines.push({ sign: after === undefined ? '-' : '+', text: at });
    return;
  }
  for (const keyword of keysOf(after, before)) {
    const [old, next] = [get(before, keyword), get(after, keyword)];
    if (keyword === 'properties') {
      for (const name of keysOf(next, old)) compare(get(old, name), get(next, name), [...path, name], findings);
    } else if (NESTED.has(keyword) && isMap(old) && isMap(next)) {
      compare(old, next, [...path, keyword === 'items' ? 0 : '*'], findings);
    } else if (!equal(old, next) && PROSE.has(keyword)) {
      findings.reworded++;
    } else if (!equal(old, next)) {
      const isTighter = tightens(keyword, old, next);
      const text = `${at} ${isTighter ? 'tightened' : 'changed'}: ${keyword} ${describe(old, next)}`;
      findings.lines.push({ sign: isTighter ? '!' : ' ', text });
    }
  }
}

function versionLines(name: string, before: Json | undefined, after: Json | undefined): Line[] {
  if (before === undefined || after === undefined) {
    const flags = ['served', 'storage'].filter((flag) => get(after ?? before, flag) === true);
    return [{ sign: after ? '+' : '-', text: `version ${name}${flags.length > 0 ? ` (${flags.join(', ')})` : ''}` }];
  }
  if (equal(before, after)) return [];
  const findings: Findings = { lines: [], reworded: 0 };
  for (const key of keysOf(after, before)) {
    const [old, next] = [get(before, key), get(after, key)];
    if (key === 'schema' && isMap(old) && isMap(next))
      compare(dig(old, 'openAPIV3Schema'), dig(next, 'openAPIV3Schema'), [], findings);
    else if (!equal(old, next)) findings.lines.push({ sign: '!', text: `${key}: ${describe(old, next)}` });
  }
  const order = (line: Line): number => '-!+ '.indexOf(line.sign);
  return [
    { sign: '@', text: `version ${name}` },
    ...findings.lines.sort((a, b) => order(a) - order(b)),
    ...(findings.reworded > 0
      ? [{ sign: ' ' as const, text: `${plural(findings.reworded, 'description')} reworded` }]
      : []),
  ];
}

/** A CRD's `.spec.versions`, summed up as the versions and fields that are added, removed or tightened. */
export function versionsLines(before: Json | undefined, after: Json | undefined): Line[] {
  const byName = (versions: Json | undefined): Map<string, Json> =>
    new Map(listAt(versions).map((version) => [textAt(version, 'name') ?? '', version]));
  const [old, next] = [byName(before), byName(after)];
  return [...new Set([...next.keys(), ...old.keys()])].flatMap((name) =>
    versionLines(name, old.get(name), next.get(name)),
  );
}

/** The same in a few words: `1 version added, 2 fields tightened`. */
export function versionsGist(lines: readonly Line[]): string {
  const tally = Map.groupBy(
    lines,
    ({ sign, text }) =>
      `${text.startsWith('version ') ? 'version' : text.startsWith('.') || text.startsWith('[') ? 'field' : 'setting'}${sign}`,
  );
  const phrases = [
    ['version', '-', 'removed'],
    ['version', '+', 'added'],
    ['field', '-', 'removed'],
    ['field', '!', 'tightened'],
    ['field', '+', 'added'],
    ['field', ' ', 'changed'],
    ['setting', '!', 'changed'],
  ].flatMap(([noun = '', sign, verb]) => {
    const count = tally.get(noun + sign)?.length;
    return count ? [`${plural(count, noun)} ${verb}`] : [];
  });
  return phrases.join(', ') || 'descriptions only';
}
