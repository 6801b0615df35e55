import { choose, maybe, type Pick, picker, roll, someKeys } from './dice.ts';
import { KINDS, type Kind } from './kinds.ts';

export const ORIGINS = ['fieldwise', 'kubectl apply', 'kubectl apply --server-side', 'helm install'] as const;

export type Edit =
  | { readonly how: 'patch' | 'apply'; readonly manager: string; readonly fragment: object }
  | { readonly how: 'scale'; readonly manager: string; readonly replicas: number }
  | { readonly how: 'delete'; readonly manager: string; readonly pointer: string };

/** One object's life: who made it from what, and then for each merge what others did before it. */
export interface History {
  readonly name: string;
  readonly origin: (typeof ORIGINS)[number];
  readonly first;
  readonly steps: readonly { readonly edits: readonly Edit[]; readonly manifest }[];
}

const METADATA_EDITS = [{ labels: { team: 'theirs' } }, { annotations: { 'example.com/seen': 'yes', note: 'one' } }];

function manifestOf({ apiVersion, kind, content }: Kind, name: string, pick: Pick) {
  const labels = maybe(pick, 'has labels', someKeys(pick, 'labels', ['team', 'app.kubernetes.io/name']));
  const annotations = maybe(pick, 'has annotations', someKeys(pick, 'annotations', ['note', 'example.com/a']));
  return JSON.parse(JSON.stringify({ apiVersion, kind, metadata: { name, labels, annotations }, ...content(pick) }));
}

function pointers(value, at = ''): string[] {
  return Object.entries(typeof value === 'object' ? value : {}).flatMap(([key, inner]) => {
    const pointer = `${at}/${key.replaceAll('/', '~1')}`;
    return [pointer, ...pointers(inner, pointer)];
  });
}

function editOf(kind: Kind, manifest, rival, label: string): Edit {
  const how = choose(['patch', 'patch', 'patch', 'apply', 'apply', 'delete', 'scale', 'rival'], label, 'how');
  const editor = choose(['kubectl-edit', 'controller'], label, 'manager');
  if (how === 'scale' && ['Deployment', 'StatefulSet'].includes(kind.kind)) {
    return { how, manager: 'scaler', replicas: choose([2, 5], label, 'replicas') };
  }
  // Without all of its annotations an object has lost its tool's record, and is rightly no longer adopted.
  const removable = pointers(manifest).filter(
    (pointer) => !/^\/(apiVersion|kind|spec|metadata(\/name|\/annotations)?)$/.test(pointer),
  );
  if (how === 'delete' && removable.length > 0)
    return { how, manager: editor, pointer: choose(removable, label, 'at') };
  if (how === 'rival') return { how: 'patch', manager: editor, fragment: rival };
  const fragment = choose([...kind.edits, ...METADATA_EDITS.map((metadata) => ({ metadata }))], label, 'fragment');
  return how === 'apply' ? { how, manager: 'operator', fragment } : { how: 'patch', manager: editor, fragment };
}

export function historyOf(seed: string, index: number): History {
  const [name, id] = [`h${index}`, `${seed}/${index}`];
  const kind = choose(
    KINDS.flatMap((found) => Array(found.weight).fill(found)),
    id,
    'kind',
  );
  const mutations = [0, 1, 2, 3].slice(0, roll(id, 'length') < 0.5 ? 3 : 4).map((step) => `${id}/${step}`);
  const manifests = mutations.map((_, step) => manifestOf(kind, name, picker(mutations.slice(0, step + 1))));
  const steps = manifests.slice(1).map((manifest, step) => ({
    edits: Array.from({ length: choose([0, 1, 1, 2, 3], id, step, 'edits') }, (_, edit) => {
      const label = `${id}/${step}/${edit}`;
      const rival = manifestOf(kind, name, picker([...mutations.slice(0, step + 1), label], 0.15));
      return editOf(kind, manifests[step], rival, label);
    }),
    manifest,
  }));
  return { name, origin: ORIGINS[index % ORIGINS.length], first: manifests[0], steps };
}
