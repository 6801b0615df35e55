import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { get, keysOf, listAt } from '../../model/json.ts';
import { listNames } from '../../model/name-list.ts';
import { readTextOrEmpty, readYamlOrNull } from '../files/file.ts';
import { type Chart, readChartCode } from './chart.ts';
import { listChartFiles } from './chart-files.ts';
import type { ValueKey } from './value-keys.ts';
import type { Values } from './values.ts';

/** As in `toYaml .Values` or `index .Values $name`, which can reach any key. */
const WHOLE_VALUES = /\.Values\b(?!\.\w)|"Values"/;
/** Helm itself reads the first two, and SOPS the last. */
const RESERVED = ['global', 'tags', 'sops'];

/** The top-level keys that a chart declares: by a default, in its schema, or as a subchart or its condition. */
function readDeclaredKeys({ folder }: Chart): Set<string> {
  const read = (name: string): ReturnType<typeof readYamlOrNull> => readYamlOrNull(join(folder, name));
  const dependencies = ['Chart.yaml', 'requirements.yaml'].flatMap((name) => listAt(read(name), 'dependencies'));
  const subcharts = existsSync(join(folder, 'charts')) ? readdirSync(join(folder, 'charts')) : [];
  return new Set([
    ...RESERVED,
    ...keysOf(read('values.yaml')),
    ...keysOf(get(read('values.schema.json'), 'properties')),
    ...(JSON.stringify(dependencies).match(/[\w-]+/g) ?? []),
    ...subcharts.map((name) => name.replace(/-v?\d+\.\d+.*\.tgz$/, '')),
    ...subcharts.map((name) => String(get(read(`charts/${name}/Chart.yaml`), 'name'))),
  ]);
}

/** The templates that run with the chart's own values. A subchart's do only if the chart calls one of them. */
function readOwnTemplates(chart: Chart): string {
  const names = [...listChartFiles(chart.folder, (name) => !/^charts$|\.md$/.test(name))];
  const read = (files: readonly string[]): string =>
    files.map((name) => readTextOrEmpty(join(chart.folder, name))).join(' ');
  const templates = read(names.filter((name) => name.startsWith('templates/') || name === 'values.yaml'));
  // `tpl` can run any file that `.Files` reads.
  const own = /\bFiles\b/.test(templates) ? read(names) : templates;
  const defined = new Set(Array.from(own.matchAll(/\bdefine\s+"([^"]+)"/g), ([, name]) => name));
  const callsSubchart = own.matchAll(/\b(?:include|template)\s+"([^"]+)"/g).some(([, name]) => !defined.has(name));
  return callsSubchart ? `${own} ${readChartCode(chart)}` : own;
}

/** The top-level keys of the user's values that this chart cannot read. In doubt, a key counts as read. */
export function findUnusedValues(chart: Chart, values: Values, keys: readonly ValueKey[]): string[] {
  if (keys.length === 0) return [];
  const declared = readDeclaredKeys(chart);
  for (const { path, isAnchored } of keys) if (isAnchored) declared.add(path[0] ?? '');
  const undeclared = keys.filter(({ path, source }) => (path.length === 1 || !source) && !declared.has(path[0] ?? ''));
  if (undeclared.length === 0) return [];

  const code = `${readOwnTemplates(chart)} ${values.text}`;
  if (WHOLE_VALUES.test(code)) return [];
  const used = new Set(Array.from(code.matchAll(/\.Values\.(?:AsMap\.)?(\w+)/g), ([, key]) => key));
  if (used.has('AsMap')) return [];
  const unused = undeclared.filter(({ path }) => !used.has(path[0]));
  const places = unused.map(
    ({ path, source }) => `\`${path[0]}\` (${source ? `${source.file}:${source.line}` : 'set'})`,
  );
  return [...new Set(places)];
}

/** Takes what each chart of the set leaves unused. All charts get all values, so one that reads a key is enough. */
export function unusedValuesWarnings(byChart: readonly (readonly string[])[]): string[] {
  const unused = (byChart[0] ?? []).filter((key) => byChart.every((keys) => keys.includes(key)));
  if (unused.length === 0) return [];
  return [
    `These values have no effect, since no chart reads them: ${listNames(unused)}. Check their spelling. Values for a subchart go under its name, or you can deploy that chart itself with the \`chart\` input.`,
  ];
}
