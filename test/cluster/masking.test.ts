import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readInputs, settingsOf } from '../../src/config/inputs.ts';
import { terminal } from '../../src/report/format/terminal.ts';
import { startConnecting, startRun } from '../../src/startup/start.ts';
import { runAction } from '../support/action.ts';
import { cluster } from '../support/cluster.ts';
import { cleanEnvironment } from '../support/environment.ts';
import { annotated, configMap, deployment, secret } from '../support/manifests.ts';
import { chartSet, configMapTemplate, everything } from '../support/masking.ts';
import { scratch } from '../support/scratch.ts';
import { newSet } from '../support/set.ts';
import { casesOf } from '../unit/mask/batch.ts';

const base64 = (text) => Buffer.from(text).toString('base64');
const afterOf = (object) => Object.fromEntries(object.fields.map(({ path, after }) => [path, after]));

describe('by where a value came from', () => {
  test('a Secret that a chart looks up is masked in a ConfigMap, and so is the value that it had before', async () => {
    const copy = '{{ (lookup "v1" "Secret" .Release.Namespace "outside").data.conn | b64dec | quote }}';
    const set = await chartSet(configMapTemplate('app', { upstream: copy, colour: 'green' }));
    await set.kubectl(['apply'], secret('outside', { conn: 'first-Zq7xW3v' }));
    const created = await set.deploy();
    expect(afterOf(created.objects['ConfigMap/app'])).toMatchObject({
      '.data.upstream': '(masked)',
      '.data.colour': 'green',
    });

    await set.kubectl(['apply'], secret('outside', { conn: 'second-Kp4nB8m' }));
    const rotated = await set.plan();
    expect(rotated.objects['ConfigMap/app'].fields).toMatchObject([
      { before: '(masked, old)', after: '(masked, new)' },
    ]);
    expect(everything(created) + everything(rotated)).not.toMatch(/Zq7x|Kp4n/);
  });

  test('a value of set is masked in a plain field, in a file and when it is rotated, while settings stay', async () => {
    const set = await chartSet(
      configMapTemplate('app', {
        plan: '{{ .Values.licence | quote }}',
        file: '"port: 80\\nplan: {{ .Values.licence }}\\n"',
        peers: '{{ join " " .Values.peers | quote }}',
        settings: '"{{ .Values.env }} {{ .Values.replicas }} {{ .Values.debug }} {{ .Values.sha }} {{ .Values.tag }}"',
      }),
      JSON.stringify(deployment('web', { container: { image: 'shop:{{ .Values.tag }}' } })),
    );
    const commit = '9f2c41d7e8a0b3c5d6e7f8091a2b3c4d5e6f7a8b';
    const settings = [
      `env=staging,replicas=3,debug=true,sha=${commit}`,
      'tag=nightly-2f9x81k',
      'peers={Pe3r-One,Pe3r-Two}',
    ];
    const host = { provenance: { repository: 'acme/shop', commit } };
    const created = await set.deploy(undefined, { set: [...settings, String.raw`licence=Zq7x\,W3v9`] }, { host });
    expect(afterOf(created.objects['ConfigMap/app'])).toMatchObject({
      '.data.plan': '(masked)',
      '.data.file': 'port: 80\nplan: (masked)\n',
      '.data.peers': '(masked) (masked)',
      '.data.settings': `staging 3 true ${commit} nightly-2f9x81k`,
    });

    const rotated = await set.plan(undefined, { set: [...settings, 'licence=Kp4n-B8m2'] }, { host });
    expect(rotated.text).toContain('- plan: (masked, old)');
    expect(everything(created) + everything(rotated)).not.toMatch(/Zq7x|W3v9|Kp4n|Pe3r/);
  });

  test('a value is masked when YAML folds it, cuts a comment from it, or a template decodes it', async () => {
    const connection = '(lookup "v1" "Secret" .Release.Namespace "outside").data.conn | b64dec';
    const set = await chartSet(
      configMapTemplate('app', {
        folded: '|\n    {{- toYaml .Values.c | nindent 4 }}',
        looked: `|\n    {{- dict "conn" (${connection}) | toYaml | nindent 4 }}`,
        unquoted: '{{ .Values.plan }}',
        escaped: '"{{ .Values.slash }}"',
        decoded: '{{ b64dec .Values.encoded | quote }}',
        html: '{{ html .Values.markup | quote }}',
      }),
    );
    const conn =
      "Server=tcp:db.example.test,1433; Initial Catalog=it's: shop; Encrypt=True; Timeout=30;  Region=Zq7xW3v";
    await set.kubectl(['apply'], secret('outside', { conn }));
    const result = await set.plan(undefined, {
      set: [
        'c.wallet=legal winner thank year wave sausage worth useful legal winner thank yellow zebra anchor brick',
        'plan=Kp4nB8m2 #99x',
        String.raw`slash=Lm3Jd\\t8sQ`,
        `encoded=${base64('Dec0ded-Lk29')}`,
        'markup=Mn4<k>&zq77',
      ],
    });
    expect(afterOf(result.objects['ConfigMap/app'])).toEqual({
      '.data.folded': 'wallet: (masked)\n',
      '.data.looked': "conn: '(masked)'\n",
      '.data.unquoted': '(masked)',
      '.data.escaped': '(masked)',
      '.data.decoded': '(masked)',
      '.data.html': '(masked)',
    });
  });

  test("a Secret of one set is masked in another set's diff and progress", async () => {
    const { files, inputs } = await newSet();
    const hook = annotated(configMap('seed-f00d4b1d9e77'), { 'helm.sh/hook': 'pre-install' });
    files.write({
      'first/all.yaml': [secret('db', { a: 'f00d4b1d9e77' }), configMap('first', { a: 'Kp4nB8m2' })],
      'second/all.yaml': [secret('queue', { a: 'Kp4nB8m2' }), configMap('second', { a: 'f00d4b1d9e77' }), hook],
    });
    const [first, second] = ['first', 'second'].map((name) => {
      const given = { ...inputs, name, path: name };
      return settingsOf(readInputs((input) => given[input]?.toString(), String).inputs, 'apply', { merge: true });
    });
    const progress = [];
    const settings = { ...first, sets: [...first.sets, ...second.sets] };
    const host = {
      cwd: files.dir,
      env: cleanEnvironment(),
      provenance: {},
      signal: new AbortController().signal,
      progress: (line) => progress.push(line),
    };
    const { sets, failed } = await startRun(settings, host, await startConnecting(settings, host));
    expect(failed).toBe(false);
    const copies = sets.map(({ subject, objects }) => objects.find(({ id }) => id.name === subject.name).fields);
    expect(copies).toMatchObject([[{ after: '(masked)' }], [{ after: '(masked)' }]]);
    expect(progress.join('\n')).toContain('seed-(masked)');
    expect(
      [...progress, ...sets.map((set) => terminal({ sets: [set], failed }, { colour: false }))].join('\n'),
    ).not.toMatch(/f00d4b|Kp4n/);
  });

  test("a value of set is masked in the server's error", async () => {
    const set = await chartSet(
      'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: app, labels: {plan: "{{ .Values.licence }}"}}',
    );
    const result = await set.plan(undefined, { set: 'licence=Zq7x/W3v9+' });
    expect(result.objects['ConfigMap/app'].error).toContain('Invalid value: "(masked)"');
    expect(everything(result)).not.toContain('Zq7x');
  });

  test("a Secret's value of seven characters is masked in a ConfigMap", async () => {
    const values = { password: 'hunter2', phrase: 'letmein', port: '5432' };
    const result = await (await newSet()).plan([
      secret('db', values),
      configMap('app', { a: 'x hunter2 letmein 5432' }),
    ]);
    expect(afterOf(result.objects['ConfigMap/app'])['.data.a']).toBe('x (masked) (masked) 5432');
  });

  test.each([
    ['that the inventory shows to be unchanged', {}],
    ['that only leaves out', { only: 'ConfigMap/app' }],
  ])('the live value of a Secret %s is masked', async (_, inputs) => {
    const set = await newSet();
    const db = secret('db', { user: 'shop-writer' });
    await set.deploy([db, configMap('app', { a: '1' })]);
    await set.edit(db, { data: { issued: base64('Zq7xW3v-by-operator') } }, { manager: 'operator' });
    const result = await set.plan([db, configMap('app', { a: 'Zq7xW3v-by-operator' })], inputs);
    expect(result.objects['Secret/db']?.checked).toBe(inputs.only ? undefined : 'inventory');
    expect(afterOf(result.objects['ConfigMap/app'])['.data.a']).toBe('(masked, new)');
  });

  test('no value that is secret by origin reaches any output of the action, in any encoding', async () => {
    const tails = await fc.sample(fc.string({ unit: fc.constantFrom(...'aZ9 "\\\'<&é$/=,{%'), minLength: 1 }), {
      seed: 7,
      numRuns: 12,
    });
    const values = [...tails.slice(2), 'a b&c', '%41\\n"&> '].map((tail) => `K7q${tail}X9z`);
    const given = values.slice(0, 4);
    const looked = values.slice(4, 8);
    const own = values.slice(8);
    const spelt = [
      '"plain" $v "b64" (b64enc $v) "in-b64" (printf "user:%s" $v | b64enc) "json" (toJson $v) "query" (urlquery $v)',
      '"js" (js $v) "pattern" (regexQuoteMeta $v) "dollars" (replace "$" "$$" $v) "percents" (replace "%" "%%" $v)',
      '"shell" (replace "\'" `\'\\\'\'` $v) "shell-2" (replace "\'" `\'"\'"\'` $v) "csv" (replace `"` `""` $v)',
      '"strict" (urlquery $v | replace "+" "%20") "format" (urlquery $v | replace "%" "%%")',
      '"path" (urlJoin (dict "path" $v)) "amp" (replace "&" "&amp;" $v) "space" (replace " " "%20" $v)',
      '"all" (regexReplaceAll "([^A-Za-z0-9])" $v `\\$1`) "pattern-in-json" (regexQuoteMeta $v | toJson | toJson)',
      '"query-twice" (urlquery (urlquery $v)) "xml-in-json" (html $v | toJson) "js-in-json" (js $v | toJson)',
      '"json-in-query" (toJson $v | urlquery) "json-in-xml" (toJson $v | html) "xml-twice" (html (html $v))',
      '"xml" (html $v | replace "&#39;" "&apos;" | replace "&#34;" "&quot;")',
    ].join(' ');
    const set = await chartSet(
      `{{ $all := concat .Values.given .Values.own }}
{{ range (lookup "v1" "Secret" .Release.Namespace "outside").data }}{{ $all = append $all (b64dec .) }}{{ end }}
apiVersion: v1
kind: Secret
metadata: {name: own}
stringData: { {{ range $i, $v := .Values.own }}v{{ $i }}: {{ toJson $v }}, {{ end }} }
{{ range $i, $v := $all }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: echo-{{ $i }}}
data: {{ dict ${spelt} | toJson }}
{{ if $.Values.refused }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: refused-{{ $i }}, labels: {a: {{ printf "!%s" $v | toJson }} } }
{{ end }}
{{ end }}`,
    );
    set.files.write({ 'values.yaml': JSON.stringify({ own }) });
    await set.kubectl(['apply'], secret('outside', Object.fromEntries(looked.entries())));
    const lines = given.map((value, index) => `given[${index}]=${value.replace(/[\\,]/g, '\\$&')}`);
    const run = (event, ...more) =>
      runAction({ cwd: set.files, event, inputs: { ...set.inputs, values: 'values.yaml', set: [...lines, ...more] } });

    const planned = await run('pull_request', 'refused=true');
    const applied = await run('push');
    expect([planned.code, applied.code]).toEqual([1, 0]);
    expect(planned.plan.objects.filter(({ error }) => error?.includes('(masked)'))).toHaveLength(12);
    for (const { comment, summary, log, annotations, plan, outputs } of [planned, applied]) {
      expect(plan.objects.filter(({ name }) => name.startsWith('echo-'))).toHaveLength(12);
      // The last two are the start of each value in base64, alone and after "user:".
      expect(JSON.stringify([comment, summary, log, annotations, plan, outputs])).not.toMatch(
        /K7q|X9z|Szdx|dXNlcjpLN3/,
      );
    }
    expect(planned.comment).toContain('a review cannot bind masked values');
  });
});

test('credentials outside Secrets are masked by the bundle', async () => {
  const cases = casesOf(`
=== hidden file chat
https://hooks.slack.com/services/T‹upper 8›/B‹upper 10›/«‹alnum 24›»
=== hidden file errors
https://«‹hex 32›»@errors.example.com/1
=== hidden file backup
https://shop.blob.core.windows.net/b?sp=r&sig=«‹alnum 43›»
=== hidden file bot
ghp_«‹alnum 36›»
=== hidden file app.env
STRIPE_KEY=«‹alnum 24›»
DB_PW=«swordfish»
REDIS_AUTH=«lighthouse»
=== hidden file snippet
proxy_set_header Authorization "Basic «⟦ops:‹alnum 9›⟧»";
=== hidden file config.json
{"auths":{"registry.example.com":{"auth":"«⟦ci:‹alnum 12›⟧»"}}}
=== hidden file .netrc
machine git.example.com login ci password «marigold»
=== hidden file .pgpass
db:5432:shop:shop:«pineapple»
=== hidden file init.sql
CREATE USER shop IDENTIFIED BY '«hazelnut»';
=== hidden file users.xml
<user name="ops" password="«nightowl»"/>
=== hidden file backup.sh
mysql -u root -p«elderflower» shop
curl -u ops:«moonriver» https://example.com/
=== hidden file extra.yaml
kind: Secret
data:
  conn: «⟦‹alnum 15›⟧»
`);
  const set = await newSet();
  set.files.write({
    'k8s/all.yaml': [configMap('app', Object.assign({}, ...cases.map(({ manifest }) => manifest.data)))],
  });
  const { code, comment, log, plan } = await runAction({ cwd: set.files, event: 'pull_request', inputs: set.inputs });
  expect([code, plan.objects[0].fields.length]).toEqual([0, cases.length]);
  const printed = [comment, log, JSON.stringify(plan)].join('\n');
  expect(cases.flatMap(({ marks }) => marks).filter((mark) => printed.includes(mark))).toEqual([]);
});

test('a run with nothing to show neither reads Secrets again nor loads the token formats', async () => {
  const dist = scratch('bundle');
  cpSync(process.env.FIELDWISE_DIST, dist, { recursive: true });
  rmSync(join(dist, 'secretlint.js'));
  const set = await newSet();
  await set.deploy([secret('db', { a: 'Zq7xW3v9'.repeat(3) }), configMap('app', { a: 'Kp4nB8m2'.repeat(3) })]);
  const secretReads = async (event) => {
    const reads = async () =>
      (await cluster.audit()).filter(({ uri }) => uri.includes(`/${set.namespace}/secrets/db`)).length;
    const before = await reads();
    const { code } = await runAction({ cwd: set.files, event, inputs: set.inputs, dist });
    expect(code).toBe(0);
    return (await reads()) - before;
  };
  // The one read is of its metadata, which shows that it is unchanged.
  expect([await secretReads('pull_request'), await secretReads('push')]).toEqual([1, 1]);
});

test('files and settings are not hidden for their names, nor an image for a word that a Secret holds', async () => {
  const set = await newSet();
  const version = (n) => [
    secret('db', { user: 'postgres', password: 'Zq7xW3v-db' }),
    configMap('app', {
      'token-service.yaml': `port: 808${n}\nretries: 3\n`,
      'reset-password.html': `<h1>Step ${n}</h1>\n<p>Choose a new password.</p>\n`,
      TOKEN_ALGORITHM: ['RS256', 'none'][n],
      ALLOW_EMPTY_PASSWORD: ['no', 'yes'][n],
    }),
    annotated(deployment('db', { container: { image: `postgres:1${6 + n}` } }), {
      'checksum/secret': `${n}f2c41d7e8a0b3c5`.repeat(4),
    }),
  ];
  await set.deploy(version(0));
  const { text, objects } = await set.plan(version(1));
  expect([objects['ConfigMap/app'].fields.length, objects['Deployment/db'].fields.length]).toEqual([4, 2]);
  expect(text).toContain('postgres:17');
  expect(text).not.toContain('masked');
});

test("a Secret's ordinary settings do not hide those of other objects", async () => {
  const set = await newSet();
  const file = 'database:\n  enabled: true\n  replicas: 3\n  plan: Zq7xW3v9\n';
  const version = (data) => [secret('env', { 'config.yaml': file, RAILS_ENV: 'production' }), configMap('app', data)];
  await set.deploy(version({ a: 'database:\n  enabled: true\n' }));
  const { objects } = await set.plan(
    version({
      a: 'database:\n  enabled: false\n',
      b: 'nonproduction production',
      c: 'replicas: 3\nplan: Zq7xW3v9\n',
      d: `copy:\n${file.replace(/^(?=.)/gm, '    ')}`,
    }),
  );
  expect(objects['ConfigMap/app'].fields).toMatchObject([
    { before: 'database:\n  enabled: true\n', after: 'database:\n  enabled: false\n' },
    { after: 'nonproduction (masked)' },
    { after: 'replicas: 3\n(masked)\n' },
    { after: 'copy:\n    (masked)\n' },
  ]);
});

describe('the mask input', () => {
  const app = configMap('app', { licence: 'gold plan 1234' });

  test.each([
    ['ConfigMap/app .data.license', 'There is .data.licence'],
    ['ConfigMap/* .data.license', 'There is .data.licence'],
    ['cm/app .data.licence', 'Write the kind in full'],
    ['ConfigMap/apq .data.licence', 'ConfigMap/app'],
    ['ConfigMap/app .licence', 'Did you mean .data.licence'],
    ['ConfigMap/app 1234', 'matches no field'],
  ])('%s hides nothing, so nothing is shown or written', async (mask, hint) => {
    const set = await newSet();
    const result = await set.apply([app], { mask });
    expect(result.status).toBe('refused');
    expect(result.text).toContain(hint);
    expect(result.text).toContain('start it with ?');
    expect(everything(result).replace(set.namespace, '')).not.toMatch(/gold|1234/);
    expect(await set.live(app)).toBeUndefined();
  });

  test('a miss shows nothing when another file is broken, too', async () => {
    const set = await newSet();
    set.files.write({ 'k8s/broken.yaml': 'a: [' });
    const { text } = await set.plan([app], { mask: 'ConfigMap/app .data.license' });
    expect(text).toContain('broken.yaml');
    expect(text).not.toContain('gold');
  });

  test('a line may match nothing if it says so, and a wildcard needs only one match', async () => {
    const mask = [
      '?ConfigMap/trial .data.licence',
      '*/* .metadata.annotations["example.com/*"]',
      'ConfigMap/* .data.licence',
    ];
    const result = await (await newSet()).plan([app, configMap('other', { a: 'b' })], { mask });
    expect(result.failed).toBe(false);
    expect(afterOf(result.objects['ConfigMap/app'])['.data.licence']).toBe('(masked)');
  });

  test.each([
    ['?cm/app .data["x.conf"]', 'app'],
    ['?ConfigMap/app .data.x.conf', 'app'],
    ['?configmaps/app .x.conf', 'app'],
    ['?ConfigMap/app .data["x.conf"]', 'app-5f8k2m7t9b'],
  ])('%s may match nothing, but not just miss a field of %s', async (mask, name) => {
    const result = await (await newSet()).plan([configMap(name, { 'x.conf': 'gold plan' })], { mask });
    expect(result.failed).toBe(true);
    expect(result.text).toContain(`Did you mean ConfigMap/${name} .data["x.conf"]?`);
    expect(everything(result)).not.toContain('gold');
  });

  test('the plan that removes or renames its field fails, and with ? it hides the new name too', async () => {
    const mask = 'ConfigMap/app .data.licence';
    const set = await newSet({ mask });
    await set.deploy([app]);
    for (const next of [
      configMap('app', {}),
      configMap('app', { license: 'silver plan' }),
      configMap('app2', { licence: 'silver plan' }),
    ]) {
      const required = await set.plan([next]);
      const optional = await set.plan([next], { mask: `?${mask}` });
      expect([required.failed, optional.failed]).toEqual([true, false]);
      expect(required.text).toContain('This change removes the field');
      expect(everything(required) + everything(optional)).not.toMatch(/gold|silver/);
    }
  });

  test('a renamed field is hidden while a wildcard still matches in another object', async () => {
    const set = await newSet({ mask: 'ConfigMap/* .data.licence' });
    const other = configMap('other', { licence: 'free plan' });
    await set.deploy([app, other]);
    const { objects } = await set.plan([configMap('app', { license: 'silver plan' }), other]);
    expect(afterOf(objects['ConfigMap/app'])['.data.license']).toBe('(masked)');
  });

  test('the old value stays hidden when the line is deleted with its field', async () => {
    const set = await newSet();
    await set.deploy([app], { mask: 'ConfigMap/app .data.licence' });
    const { objects } = await set.plan([configMap('app', {})]);
    expect(objects['ConfigMap/app'].fields).toMatchObject([{ op: 'remove', before: '(masked)' }]);
  });

  test('a commit from before the field existed can be deployed, more than once', async () => {
    const set = await newSet({ mask: 'ConfigMap/app .data.licence' });
    await set.deploy([app]);
    const older = [configMap('app', {}), configMap('plans', { chosen: 'silver plan' })];
    expect(everything(await set.deploy(older))).not.toMatch(/gold|silver/);
    expect((await set.apply(older)).status).toBe('applied');
    expect((await set.plan([app])).failed).toBe(false);
  });

  test('a line for an env variable hides its value, and shows its name', async () => {
    const set = await newSet({ mask: 'Deployment/web .spec.template.spec.containers[*].env[name="LICENCE"]' });
    const web = (value) => deployment('web', { container: { env: [{ name: 'LICENCE', value }] } });
    const created = await set.deploy([web('gold plan')]);
    const changed = await set.plan([web('silver plan')]);
    expect(created.text).toContain('name: LICENCE');
    expect(changed.text).toContain('env[name="LICENCE"]');
    expect(everything(created) + everything(changed)).not.toMatch(/gold|silver/);
  });

  test('a line may name a field that only the live object has', async () => {
    const set = await newSet();
    await set.deploy([app]);
    await set.edit(app, { data: { issued: 'by the operator' } }, { manager: 'operator' });
    const result = await set.plan([app, configMap('copy', { a: 'by the operator' })], {
      mask: 'ConfigMap/app .data.issued',
    });
    expect(afterOf(result.objects['ConfigMap/copy'])['.data.a']).toBe('(masked)');
  });
});

test("a secret in the set's namespace is hidden in the heading too", async () => {
  const set = await newSet();
  const secret = set.inputs.namespace.slice(-8);
  const { text } = await set.plan([configMap('settings')], { secrets: `TENANT=${secret}` });
  expect(text).toContain('settings');
  expect(text).not.toContain(secret);
});
