import type { StoredInventory } from '../inventory/store.ts';
import { type MaskRequest, readMaskSources } from '../mask/sources.ts';
import type { KubeObject } from '../model/object.ts';
import type { MaskSources, Plan } from '../model/plan.ts';
import { ok, type Result } from '../model/result.ts';
import type { ClusterState } from '../plan/cluster-state.ts';
import type { ExecutablePlan } from '../plan/executable-plan.ts';
import type { PlanOptions } from '../plan/options.ts';
import type { Peers } from '../plan/peers.ts';
import { type PlannedSet, type PlanRequest, planSet } from '../plan/planner.ts';
import { imagesByKey } from '../plan/record-base.ts';
import { checkCopy } from './ephemeral/check.ts';
import { explainCopyPlan } from './ephemeral/explain.ts';
import { searchWhileWaiting } from './masking.ts';
import { releaseNameOf } from './render-set.ts';
import { renderRecordOf } from './reuse/record.ts';
import type { TracedRender } from './reuse/trace.ts';
import type { Session } from './session.ts';
import { checkMembership, fileIdentityOf, membershipOf } from './sets/membership.ts';

/** How a command wants its sets planned. */
export type PlanMode = Pick<
  PlanOptions,
  'trustsInventory' | 'includesDueWork' | 'usesRecordedImages' | 'isFinalCheck' | 'keptEarlier'
> & {
  /** By set, the renders that the run has made before. */
  readonly earlierRenders?: ReadonlyMap<string, TracedRender>;
};

/** A set's plan, with what the gate, the executor and masking each need beside it. */
export interface SetPlan {
  readonly plan: Plan & MaskSources;
  readonly stored: StoredInventory;
  readonly executable: ExecutablePlan;
  readonly rendered: TracedRender;
}

/** A set that is ready to be planned. */
export interface RenderedSet {
  readonly state: ClusterState;
  readonly rendered: TracedRender;
}

/** A plan that lacks only what masking must read. That depends on the plans of the other sets. */
export interface DraftPlan extends PlannedSet, RenderedSet {}

export function planOptionsOf({ run, settings, home, host }: Session, mode: PlanMode): PlanOptions {
  const { config } = run.settings;
  const file = config && fileIdentityOf(config, run.settings);
  return { ...settings, ...mode, home, file, provenance: host.provenance };
}

export async function draftPlan(
  opened: Session,
  loaded: RenderedSet,
  mode: PlanMode,
  peers: Peers,
  renderAsInstall: PlanRequest['renderAsInstall'],
): Promise<Result<DraftPlan, 'is-upgrade'>> {
  const { session, set } = opened.run.settings.ephemeral
    ? await checkCopy(opened, loaded)
    : { session: opened, set: loaded };
  const { state, rendered } = set;
  checkMembership(session, state.stored);
  const options = planOptionsOf(session, mode);
  const { cluster } = session;
  const planned = await planSet({
    cluster,
    options,
    clusterState: state,
    rendered,
    peers,
    renderAsInstall,
    onPreviewed: searchWhileWaiting,
  });
  return planned.ok ? ok({ ...planned.value, state, rendered }) : planned;
}

export function maskRequestOf({ context, rendered, executable, state }: DraftPlan): MaskRequest {
  const { objects, hooks, removals } = executable;
  return { context, rendered, objects: [...objects, ...hooks.all], removals, last: state.last };
}

/** `showsText`: the plan of any set of the run may print a value. `holders`: live objects that stand in for outlines. */
export async function finishPlan(
  session: Session,
  draft: DraftPlan,
  showsText: boolean,
  holders?: readonly KubeObject[],
): Promise<SetPlan> {
  const { executable, context, rendered, state } = draft;
  const drafted = session.run.settings.ephemeral ? explainCopyPlan(session, draft.plan, rendered) : draft.plan;
  const plan = { ...drafted, ...(await readMaskSources({ ...maskRequestOf(draft), holders }, showsText)) };
  const release = releaseNameOf({ ...state, inherited: executable.record.inherited }, session.run.settings);
  const record = {
    ...executable.record,
    images: imagesByKey(context, rendered.manifests),
    // An outline has no fields to search, so what the last apply recorded stays.
    secretFields: rendered.isOutline ? undefined : plan.secretFields,
    render: await renderRecordOf(draft),
    config: membershipOf(session, state.stored),
    release: release === session.settings.name ? undefined : release,
  };
  session.progress.plan = plan;
  return { plan, stored: state.stored, executable: { ...executable, record }, rendered };
}
