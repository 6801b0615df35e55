import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { clockUseIn } from '../../../src/render/helm/clock.ts';
import { isRepeatableChart, isRepeatableTemplate } from '../../../src/render/helm/repeatable.ts';
import { workspace } from '../../support/workspace.ts';

const REPEATABLE = [
  'values: [now, keys]\n',
  '{{- /* randAlpha 5, "now" }} */ -}}',
  '{{ "}} now" | quote }}{{ `{{ uuidv4 }}` }}',
  '{{- define "a" -}}{{ .Values.now | trunc 63 | trimSuffix "-" }}{{- end }}',
  '{{ include (print $.Template.BasePath "/a.yaml") . | sha256sum }}',
  '{{ with .Values.a }}{{ if .b }}{{ toYaml . }}{{ end }}{{ toYaml . }}{{ end }}',
  '{{ range $key, $value := .Values.a }}{{ $key }}: {{ . }}{{ include "a" $ }}{{ end }}',
  '{{ if .Capabilities.APIVersions.Has "v1" }}{{ (lookup "v1" "Secret" "a" "b").data.c }}{{ end }}',
];

const VARYING = [
  ...['randAlphaNum 8', 'uuidv4', 'now', 'date "2006" 0.5', 'keys .Values', 'values .Values', 'genCA "a" 1', 'ago 1'],
  ...['"a"|shuffle', 'htpasswd "a" "b"', 'encryptAES "a" "b"', 'tpl .Values.a .', 'aFunctionOfALaterHelm'],
  ...['print "}}" (uuidv4)', `print '"' now '"'`, 'printf "%p" .Values', '.Chart.Maintainers', '$.Chart'],
  ...['.Capabilities.APIVersions', 'toJson $.Capabilities', 'toYaml $ | sha256sum', 'include "a" (toJson $)'],
].map((code) => `{{ ${code} }}`);

test.each(REPEATABLE)('%j needs one render', (template) => {
  expect(isRepeatableTemplate(template)).toBe(true);
});

test('a template that can vary is found among any others', async () => {
  const others = fc.array(fc.constantFrom(...REPEATABLE)).map((parts) => parts.join('\n'));
  for (const varying of VARYING) {
    const isFound = (before, after) => !isRepeatableTemplate(before + varying + after);
    await fc.assert(fc.property(others, others, isFound), { seed: 1, numRuns: 10 });
  }
});

test.each([
  '{{ toYaml . }}',
  '{{ $all := . }}',
  '{{ define "a" }}{{ toJson . }}{{ end }}',
  '{{ with .Values.a }}{{ else }}{{ . }}{{ end }}',
  '{{ with .Values.a }}{{ end }}{{ with . }}{{ end }}',
  '{{ unclosed',
])('%j may print the whole context, whose list of APIs has no order', (template) => {
  expect(isRepeatableTemplate(template)).toBe(false);
});

test("a subchart's templates count, and so does what cannot be read", () => {
  const isRepeatable = (files) => isRepeatableChart(workspace({ 'templates/a.yaml': 'a: 1', ...files }).dir);
  expect(isRepeatable({ 'README.md': '{{ now }}' })).toBe(true);
  expect(isRepeatable({ 'charts/db/templates/_a.tpl': '{{ now }}' })).toBe(false);
  expect(isRepeatable({ 'charts/db-1.0.0.tgz': '' })).toBe(false);
  const { dir } = workspace({ 'chart/Chart.yaml': '', 'shared/a.yaml': '{{ now }}' });
  symlinkSync(join(dir, 'shared'), join(dir, 'chart/templates'));
  expect(isRepeatableChart(join(dir, 'chart'))).toBe(false);
});

test.each([
  ['# for now', 'none'],
  ['{{ .Values.now }} (for now) {{/* "now" | for now */}} {{ $now := "now" }} {{ `{{ $pod }} is now down` }}', 'none'],
  [String.raw`x: "{{ dateInZone \"15:04\" (now) \"UTC\" }}"`, 'absolute'],
  [String.raw`{{ printf "%s\"" (now | unixEpoch) }}`, 'absolute'],
  [`{{ printf "%c" '"' (now | unixEpoch) "" }}`, 'absolute'],
  ['{{ ago .Values.since }}', 'absolute'],
  ['{{ now.Format "15:04" }}', 'local'],
  ['{{ tpl `{{ now | date "05" }}` . }}', 'local'],
  ...[
    'now.Unix',
    'now.UTC.Format "05"',
    'date "05" now.UTC',
    'printf "}} %s" now',
    'dict "at" now "by" 1',
    'with now',
  ].map((action) => [`{{- ${action} -}}`, 'absolute']),
  ['{{ now | date "15:04:05" | quote }} {{ date "2006" now }} {{ $a := (now | date "05") }}', 'local'],
  ['{{ now | date "2006" }} {{ now | unixEpoch }}', 'absolute'],
  ['{{ dateInZone "05" (now) "UTC" }}', 'absolute'],
  ['{{ $time := now }}{{ $time | date "05" }}', 'absolute'],
])('the use of the clock in %j is %s', (code, use) => {
  expect(clockUseIn(code)).toBe(use);
});
