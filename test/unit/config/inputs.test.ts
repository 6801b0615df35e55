import { expect, test } from 'vitest';
import { readInputs, settingsOf } from '../../../src/config/inputs.ts';

function read(given) {
  const texts = { name: 'shop', path: 'k8s', ...given };
  return readInputs(
    (name) => texts[name],
    (name) => name,
  );
}

test('empty inputs take their defaults', () => {
  const { inputs } = read({ wait: '', timeout: ' ', 'force-conflicts': '', set: '\n' });
  expect(settingsOf(inputs, 'apply', { merge: false })).toEqual({
    command: 'apply',
    requireReview: false,
    sets: [
      {
        name: 'shop',
        path: ['k8s'],
        createNamespace: false,
        values: [],
        set: [],
        setString: [],
        kustomizeFlags: [],
        images: [],
        vars: [],
        secrets: [],
        forceConflicts: false,
        adoptFrom: [],
        ignoreFields: [],
        recreate: [],
        readyWhen: [],
        failedWhen: [],
        only: [],
        prune: true,
        allowDelete: [],
        wait: true,
        timeout: 300_000,
        rollback: 'on-error',
        mask: [],
      },
    ],
  });
});

test.each([
  ['name', 'shop.eu-1', 'shop.eu-1'],
  ['name', 'a'.repeat(53), 'a'.repeat(53)],
  ['namespace', ' shop\n', 'shop'],
  ['wait', 'False', false],
  ['prune', 'TRUE', true],
  ['timeout', '90s', 90_000],
  ['timeout', '1h30m', 5_400_000],
  ['timeout', '1h 30m', 5_400_000],
  ['timeout', '1.5m', 90_000],
  ['timeout', '10 minutes', 600_000],
  ['timeout', '2 mins', 120_000],
  ['timeout', '500ms', 500],
  ['path', '# base\r\n a \r\n\r\n!a/values.yaml # not a manifest\r\nb#1', ['a', '!a/values.yaml', 'b#1']],
  ['set', '# note\ncolour=red # blue\nempty=', ['colour=red # blue', 'empty=']],
  ['allow-delete', 'namespace\nPersistentVolume', ['Namespace', 'PersistentVolume']],
  ['adopt-from', 'fieldwise/old\nargocd-controller', ['fieldwise/old', 'argocd-controller']],
  ['recreate', 'Job/*', [expect.objectContaining({ text: 'Job/*' })]],
  ['ignore-fields', 'Deployment/web .spec', [expect.objectContaining({ path: [{ field: expect.any(RegExp) }] })]],
])('%s: %j is understood', (name, text, value) => {
  expect(read({ [name]: text })).toMatchObject({ ok: true, inputs: { [name]: value } });
});

test.each([
  ...['', 'Shop', 'my_shop', '-shop', 'shop.', 'a..b', 'a/b', 'a'.repeat(54), 'a\nb'].map((text) => ['name', text]),
  ...['a.b', 'Shop', 'a'.repeat(64)].map((text) => ['namespace', text]),
  ...['300', '0s', '-5m', '5m30', '5 months', 'soon', '1,5m', '25d'].map((text) => ['timeout', text]),
  ['path', '# nothing'],
  ['command', 'deploy'],
  ['wait', 'yes'],
  ['force-conflicts', '1'],
  ['rollback', 'always'],
  ['allow-delete', 'Deployment'],
  ['allow-delete', 'true'],
  ['adopt-from', 'helm, argocd'],
  ['recreate', 'Job'],
  ['only', 'Job/a, Job/b'],
  ['ignore-fields', '.spec.replicas'],
  ['set', '=value'],
])('%s: %j is an error that names the input', (name, text) => {
  expect(read({ [name]: text }).errors).toEqual([expect.stringMatching(`^${name} `)]);
});

const wrappedKey = (bytes, width) =>
  Buffer.from(Array.from({ length: bytes }, (_, index) => (index * 37) % 251))
    .toString('base64')
    .replace(new RegExp(`.{${width}}(?!$)`, 'g'), '$&\n');

test.each(['secrets', 'vars', 'set', 'set-string'])('wrapped base64 in %s is refused, and never cut short', (name) => {
  for (const width of [64, 76]) {
    for (let bytes = 58; bytes < 200; bytes++) {
      const { errors } = read({ [name]: `A=1\nKEY=${bytes % 2 ? 'Basic ' : ''}${wrappedKey(bytes, width)}\nB=2` });
      expect(errors).toEqual([expect.stringContaining(`${name} has base64 that is wrapped onto line 3.`)]);
    }
  }
});

test.each([
  `KEY=${wrappedKey(48, 64)}\nAPI_KEY=`,
  `KEY=${wrappedKey(48, 64)}\nPASS=word`,
  `KEY=${wrappedKey(48, 64)}\nLICENSE=`,
  `KEY=${wrappedKey(64, 100)}\nDBA=`,
  `KEY=${'0f'.repeat(32)}\nDBA=`,
])('%j is two pairs', (text) => {
  expect(read({ secrets: text }).inputs.secrets).toHaveLength(2);
});

test('every error is reported at once, with its line', () => {
  expect(read({ name: '', wait: 'no', only: 'Job\n\nJob/a\nPod' }).errors).toEqual([
    expect.stringContaining('line 1 is "Job"'),
    expect.stringContaining('line 4 is "Pod"'),
    'wait must be true or false, but is "no".',
    'name is required.',
  ]);
});

test.each([
  ['set', 'a=b\nhunter2-hunter2'],
  ['mask', 'hunter2-hunter2'],
  ['context', 'users:\n- token: hunter2-hunter2'],
  ['namespace', 'hunter2'.repeat(30)],
])('an error about %s does not quote what may be a secret', (name, text) => {
  const { errors } = read({ [name]: text });
  expect(errors).toHaveLength(1);
  expect(errors[0]).not.toContain('hunter2');
});
