import { expect, test } from 'vitest';
import { scrub } from '../../../src/render/stderr.ts';

test.each([
  ['bad hunter2 and aHVudGVyMg==', 'bad *** and ***'],
  ['web.yaml:12: got web, not 1', 'web.yaml:12: got ***, not ***'],
  ['in "templates/web.yaml": parsing "from lookup"', 'in "templates/web.yaml": parsing ***'],
  ["unknown anchor 'other' isn't known", "unknown anchor *** isn't known"],
  ['invalid map key: map[string]interface {}{"a":"other"}', 'invalid map key: ***'],
  ["range can't iterate over other", "range can't iterate over ***"],
  [
    'execution error at (a.yaml:3:4): set a password, not other',
    'execution error at (a.yaml:3:4): set a password, not ***',
  ],
  ['cannot reach https://me:other@charts.test/x', 'cannot reach https://***@charts.test/x'],
])('%s', (text, shown) => {
  expect(scrub(text, { secrets: ['hunter2', 'web', '1', ''], harmless: 'templates/web.yaml set a password not' })).toBe(
    shown,
  );
});
