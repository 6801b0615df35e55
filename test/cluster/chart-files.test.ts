import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { listChartFiles } from '../../src/render/helm/chart-files.ts';
import { cluster } from '../support/cluster.ts';
import { workspace } from '../support/workspace.ts';
import { chartSet, document } from './render-charts.ts';

const STAMPED = document('ConfigMap', 'stamped', 'data: {roll: "{{ randAlphaNum 20 | sha256sum }}"}');
const SETTINGS = document('ConfigMap', 'settings', 'data: {file: "{{ include "file" . }}"}');
const HELPER = '{{ define "file" }}{{ .Files.Get "app.conf" }}{{ end }}';

const changedIn = ({ objects }) => Object.keys(objects).filter((name) => objects[name].action !== 'unchanged');

test('the files of a chart are those that Helm loads, whatever .helmignore says', async () => {
  const names = [
    'a.md',
    'b.txt',
    'é.txt',
    '(c)+.pyc',
    '.env',
    'docs/a.md',
    'docs/docs',
    'docs/x/b.txt',
    'x/docs/y',
    'x/.env',
  ];
  const rules = ['*.md', '/*.md', 'docs', 'docs/', '/docs/', 'docs/*', '*/docs', 'x/*/y', '?.txt', '.*', '(c)+.py[co]'];
  const others = ['{a,b}.md', '# a.md', '  b.txt  ', '', '[a-z].md', './a.md', 'x/', 'A.md'];
  const template = '{{ range $name, $_ := .Files }}\n# file {{ $name }}{{ end }}\nkind: List';
  const property = fc.asyncProperty(fc.subarray([...rules, ...others], { maxLength: 3 }), async (chosen) => {
    const { dir } = workspace({
      ...Object.fromEntries(names.map((name) => [name, 'text'])),
      'Chart.yaml': { apiVersion: 'v2', name: 'shop', version: '1.0.0' },
      'templates/list.yaml': template,
      '.helmignore': `\ufeff${chosen.join('\r\n')}`,
    });
    const stdout = await cluster.helm(['template', '.'], { cwd: dir });
    const loaded = Array.from(stdout.matchAll(/^# file (.*)/gm), ([, name]) => name);
    const isData = (name) => names.includes(name);
    expect([...listChartFiles(dir)].filter(isData).sort()).toEqual(loaded.filter(isData).sort());
  });
  const examples = [...rules, ...others].map((rule) => [[rule]]);
  await fc.assert(property, { seed: 7, numRuns: examples.length + 10, examples });
});

test('what .helmignore names renews no random value, and its links may run in circles', async () => {
  const set = await chartSet({ stamped: STAMPED, settings: SETTINGS, _helper: HELPER });
  set.files.write({
    'chart/.helmignore': '*.md\nnode_modules/',
    'chart/app.conf': 'one',
    'chart/Chart.yaml': {
      apiVersion: 'v2',
      name: 'shop',
      version: '1.0.0',
      dependencies: [{ name: 'db', version: '1.0.0', repository: 'file://../db' }],
    },
    'db/Chart.yaml': { apiVersion: 'v2', name: 'db', version: '1.0.0' },
  });
  await set.deploy();
  set.files.write({ 'chart/README.md': 'Read me.', 'chart/templates/.settings.yaml.swp': 'unsaved' });
  mkdirSync(join(set.files.dir, 'chart/node_modules'));
  for (const name of ['a', 'b']) symlinkSync('..', join(set.files.dir, 'chart/node_modules', name));
  expect([changedIn(await set.plan()), changedIn(await set.drift())]).toEqual([[], []]);
  set.files.write({ 'chart/.helmignore': 'node_modules/' });
  expect(changedIn(await set.plan())).toEqual(['ConfigMap/stamped']);
});

test('a template behind a link counts like any other', async () => {
  const set = await chartSet({ stamped: STAMPED, settings: SETTINGS });
  set.files.write({ 'shared/_helper.tpl': HELPER, 'chart/app.conf': 'one' });
  symlinkSync('../../shared/_helper.tpl', join(set.files.dir, 'chart/templates/_helper.tpl'));
  await set.deploy();
  set.files.write({ 'chart/app.conf': 'two' });
  expect(changedIn(await set.plan())).toEqual(['ConfigMap/settings', 'ConfigMap/stamped']);
});
