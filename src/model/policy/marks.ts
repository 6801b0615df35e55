import type { KubeObject } from '../object.ts';

/*
 * The labels and annotations of Helm, Flux and Argo CD. On a live object one can only stop a deletion. In a manifest it
 * can also skip or order a write. None forces or replaces.
 */

const FLUX = 'kustomize.toolkit.fluxcd.io';
const ARGO = 'argocd.argoproj.io';
const SYNC_OPTIONS = `${ARGO}/sync-options`;
export const ARGO_HOOK = `${ARGO}/hook`;

type Mark = readonly [name: string, value: string];

const FLUX_IGNORE: Mark = [`${FLUX}/ssa`, 'Ignore'];
const FLUX_SUSPENDED: Mark = [`${FLUX}/reconcile`, 'disabled'];

const KEEP: readonly Mark[] = [
  ['helm.sh/resource-policy', 'keep'],
  [`${FLUX}/prune`, 'disabled'],
  FLUX_IGNORE,
  [SYNC_OPTIONS, 'Prune=false'],
  // Argo CD reads this only when it deletes a whole application. Here that is done by pruning, too.
  [SYNC_OPTIONS, 'Delete=false'],
];

const HOLD: readonly Mark[] = [FLUX_SUSPENDED, [SYNC_OPTIONS, 'Prune=confirm'], [SYNC_OPTIONS, 'Delete=confirm']];

const RECREATE = 'To re-create an object when an immutable field changes, use recreate.';
const NOT_HONOURED: readonly (readonly [Mark, instead: string])[] = [
  [[`${FLUX}/force`, 'enabled'], RECREATE],
  [[SYNC_OPTIONS, 'Force=true'], RECREATE],
  [[SYNC_OPTIONS, 'Replace=true'], RECREATE],
  [[SYNC_OPTIONS, 'ServerSideApply=false'], 'Every object is applied on the server.'],
  [[SYNC_OPTIONS, 'Validate=false'], 'The server refuses fields that it does not know.'],
  [[SYNC_OPTIONS, 'SkipDryRunOnMissingResource=true'], 'Its CRD must be in the cluster or in the set.'],
  [[`${ARGO}/compare-options`, 'IgnoreExtraneous'], 'To keep an object that leaves the render, use fieldwise/keep.'],
  [[`${ARGO}/ignore-healthcheck`, 'true'], 'To skip the wait, use fieldwise/wait: "false".'],
  [['helm.toolkit.fluxcd.io/driftDetection', 'disabled'], 'To leave fields to others, use ignore-fields.'],
];

export function annotation(object: KubeObject, name: string): string | undefined {
  const value = object.metadata.annotations?.[name];
  return value === undefined || value === null ? undefined : String(value).trim();
}

/** The parts of a comma-separated list, in lower case. */
export function words(text: string | undefined): string[] {
  return text?.split(',').flatMap((word) => word.trim().toLowerCase() || []) ?? [];
}

function holdsWord(text: string | undefined, word: string): boolean {
  return text ? words(String(text)).includes(word.toLowerCase()) : false;
}

function has(object: KubeObject, [name, value]: Mark): boolean {
  if (holdsWord(annotation(object, name), value)) return true;
  // Flux reads its marks from labels too.
  return holdsWord(object.metadata.labels?.[name], value) && name.includes('.fluxcd.io/');
}

function find(object: KubeObject, marks: readonly Mark[]): string | undefined {
  return marks.find((mark) => has(object, mark))?.join(': ');
}

/** The mark that forbids ever deleting this object. */
export function keepMark(live: KubeObject): string | undefined {
  return find(live, KEEP);
}

/** The mark that delays a deletion until a person confirms it. */
export function holdMark(live: KubeObject): string | undefined {
  return find(live, HOLD);
}

/** The mark that says not to apply this manifest at all. */
export function skipMark(manifest: KubeObject): string | undefined {
  const isSkipped = words(annotation(manifest, ARGO_HOOK)).join() === 'skip';
  return isSkipped ? `${ARGO_HOOK}: Skip` : find(manifest, [FLUX_IGNORE, FLUX_SUSPENDED]);
}

export function isCreateOnly(manifest: KubeObject): boolean {
  return has(manifest, [`${FLUX}/ssa`, 'IfNotPresent']);
}

/** Higher waves are pruned first. Argo CD prunes its waves in reverse, and `PruneLast` after them all. */
export function pruneWaveOf(live: KubeObject | undefined): number {
  if (!live) return 0;
  if (has(live, [SYNC_OPTIONS, 'PruneLast=true'])) return Number.MIN_SAFE_INTEGER;
  return Math.trunc(Number(annotation(live, 'fieldwise/wave') ?? annotation(live, `${ARGO}/sync-wave`))) || 0;
}

/** Each mark of a manifest that has no effect here, with what to do instead. */
export function unhonouredMarks(manifest: KubeObject): { mark: string; instead: string }[] {
  return NOT_HONOURED.filter(([mark]) => has(manifest, mark)).map(([mark, instead]) => ({
    mark: mark.join(': '),
    instead,
  }));
}
