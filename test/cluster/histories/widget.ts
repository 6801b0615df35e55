import { widgetDefinition } from '../../support/manifests.ts';
import { maybe, type Pick, some, someKeys } from './dice.ts';

export const GROUP = 'histories.test';

const [text, integer] = [{ type: 'string' }, { type: 'integer' }];
const struct = (properties, rest = {}) => ({ type: 'object', properties, ...rest });
const map = { type: 'object', additionalProperties: text };
const keyed = (keys, properties) => ({
  type: 'array',
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': keys,
  items: struct(properties, { required: keys.slice(0, 1) }),
});

export const DEFINITION = widgetDefinition(GROUP, {
  size: integer,
  theirs: text,
  mode: { ...text, default: 'auto' },
  tuning: struct({ level: { ...integer, default: 3 }, note: text }),
  settings: map,
  match: { ...map, 'x-kubernetes-map-type': 'atomic' },
  steps: { type: 'array', items: struct({ run: text, retries: { ...integer, default: 1 } }) },
  tags: { type: 'array', items: text, 'x-kubernetes-list-type': 'set' },
  members: keyed(['name'], { name: text, role: text, weight: { ...integer, default: 1 }, settings: map }),
  routes: keyed(['host', 'scheme'], { host: text, scheme: { ...text, default: 'https' }, to: text }),
  free: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
});

export function widget(pick: Pick) {
  const often = (label, value) => maybe(pick, `has ${label}`, value, value);
  const members = ['a', 'b', 'c'].map((name) => ({
    name,
    role: maybe(pick, `${name} role`, 'reader', 'writer'),
    weight: maybe(pick, `${name} weight`, 1, 2),
    settings: maybe(pick, `${name} settings`, { x: '1' }, { x: '2', y: '1' }),
  }));
  const routes = [
    { host: 'a', scheme: maybe(pick, 'scheme', 'https', 'http'), to: pick('to', 'blue', 'green') },
    { host: 'b', scheme: 'http', to: maybe(pick, 'b to', 'blue') },
  ];
  const free = {
    flag: maybe(pick, 'flag', true, 0, 'text'),
    list: maybe(pick, 'list', [1, 2], [{ name: 'a' }], []),
    deep: maybe(pick, 'deep', { a: { b: 1 } }, { a: { c: 2 }, d: 3 }),
  };
  return {
    spec: {
      size: pick('size', 1, 2),
      mode: maybe(pick, 'mode', 'auto', 'manual'),
      tuning: maybe(pick, 'tuning', {}, { level: 5 }, { note: 'n' }),
      settings: often('settings', someKeys(pick, 'settings', ['a', 'b.c', 'd'])),
      match: often('match', someKeys(pick, 'match', ['a', 'b'])),
      steps: often('steps', some(pick, 'steps', [{ run: 'a' }, { run: 'b', retries: 2 }])),
      tags: often('tags', some(pick, 'tags', ['a', 'b', 'c'])),
      members: often('members', some(pick, 'members', members)),
      routes: often('routes', some(pick, 'routes', routes)),
      free: often('free', free),
    },
  };
}

export const WIDGET_EDITS = [
  { theirs: 'kept' },
  { size: 9, mode: 'theirs' },
  { tuning: { note: 'theirs' } },
  { settings: { a: 'theirs', z: 'theirs' } },
  { match: { z: 'theirs' } },
  { steps: [{ run: 'theirs' }] },
  { tags: ['z', 'a'] },
  { members: [{ name: 'z', role: 'theirs' }] },
  { members: [{ name: 'a', role: 'theirs' }] },
  { routes: [{ host: 'z', to: 'theirs' }] },
  { free: { deep: { a: { z: 1 } }, flag: 'theirs' } },
].map((spec) => ({ spec }));
