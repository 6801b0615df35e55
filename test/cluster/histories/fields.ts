import { isDeepStrictEqual as same } from 'node:util';

// The oracle's own reading of paths, objects and owners. It imports nothing from src/, so no fault is shared.

const STRING = String.raw`"(?:[^"\\]|\\.)*"`;
const STEP = new RegExp(
  String.raw`\.([\w-]+)|\[(${STRING})\]|\[=(${STRING})\]|\[((?:\w+=(?:${STRING}|\d+),?)+)\]`,
  'gy',
);

/** A map's key is a string, a keyed list's item is `{ key }`, and a set's member is `{ member }`. */
export function parsePath(text: string) {
  const matches = [...text.matchAll(STEP)];
  if (matches.map(([whole]) => whole).join('') !== text) throw new Error(`${text} is not a path.`);
  return matches.map(([, word, quoted, member, pairs]) => {
    if (pairs) return { key: JSON.parse(`{${pairs.replace(/(\w+)=/g, '"$1":')}}`) };
    return member ? { member: JSON.parse(member) } : (word ?? JSON.parse(quoted));
  });
}

export const show = (path): string => JSON.stringify(path);
export const isMap = (value): boolean => typeof value === 'object' && value !== null && !Array.isArray(value);
export const isBeneath = (path, prefix): boolean => same(path.slice(0, prefix.length), prefix);

export const isItem = (step) => (item) =>
  step.key ? Object.entries(step.key).every(([name, value]) => item[name] === value) : item === step.member;

export function at(value, path) {
  return path.reduce((inner, step) => {
    if (typeof step !== 'string') return Array.isArray(inner) ? inner.find(isItem(step)) : undefined;
    return isMap(inner) && Object.hasOwn(inner, step) ? inner[step] : undefined;
  }, value);
}

function stepOf(key: string) {
  if (key.startsWith('f:')) return key.slice(2);
  return { [key.startsWith('k:') ? 'key' : 'member']: JSON.parse(key.slice(2)) };
}

function members(tree, path) {
  const keys = Object.keys(tree);
  if (keys.length === 0) return [{ path, leaf: true }];
  return keys.flatMap((key) => (key === '.' ? [{ path, leaf: false }] : members(tree[key], [...path, stepOf(key)])));
}

/** Every `{ manager, path, leaf }` in an object's `managedFields`. */
export function claims(object) {
  return (object.metadata.managedFields ?? []).flatMap(({ manager, fieldsV1 }) =>
    members(fieldsV1, []).map((member) => ({ manager, ...member })),
  );
}

const named = ({ name }) => ({ key: { name } });

/** How the generated kinds key their lists. Any other list is atomic. */
const ITEMS = {
  ...{ containers: named, initContainers: named, env: named, volumes: named, members: named },
  volumeMounts: ({ mountPath }) => ({ key: { mountPath } }),
  ports: ({ port, containerPort, protocol = 'TCP' }) => ({
    key: { ...(port ? { port } : { containerPort }), protocol },
  }),
  routes: ({ host, scheme = 'https' }) => ({ key: { host, scheme } }),
  tags: (member) => ({ member }),
};

function pathsIn(value, path) {
  const stepTo = Array.isArray(value) && ITEMS[path.at(-1)];
  const children = stepTo ? value.map((item) => [stepTo(item), item]) : isMap(value) ? Object.entries(value) : [];
  return children.flatMap(([step, inner]) => [
    { path: [...path, step], value: inner },
    ...pathsIn(inner, [...path, step]),
  ]);
}

/** Every `{ path, value }` that a manifest states, with a Secret's `stringData` as the server stores it. */
export function statements({ stringData = {}, ...manifest }) {
  const encoded = Object.entries<string>(stringData).map(([key, text]) => ({ path: ['data', key], value: btoa(text) }));
  return [...pathsIn(manifest, []), ...encoded];
}

/** An object without the server's bookkeeping, and without node ports that it was given since `before`. */
export function content(object, before = object) {
  const { metadata, status: _, ...rest } = structuredClone(object);
  delete metadata.annotations?.['kubectl.kubernetes.io/last-applied-configuration'];
  for (const key of ['managedFields', 'resourceVersion', 'generation']) delete metadata[key];
  for (const key of ['labels', 'annotations']) if (same(metadata[key], {})) delete metadata[key];
  if (object.kind === 'Service') {
    const held = before.spec.ports.map(({ nodePort }) => nodePort);
    for (const port of rest.spec.ports) if (!held.includes(port.nodePort)) delete port.nodePort;
  }
  return { metadata, ...rest };
}

/** The places where two values differ, for a failure's message. */
export function differences(a, b, path = ''): string[] {
  if (same(a, b)) return [];
  if (!(isMap(a) && isMap(b)) && !(Array.isArray(a) && Array.isArray(b) && a.length === b.length)) {
    return [`${path} is ${JSON.stringify(a)}, not ${JSON.stringify(b)}`];
  }
  return Object.keys({ ...a, ...b }).flatMap((key) => differences(a[key], b[key], `${path}.${key}`));
}
