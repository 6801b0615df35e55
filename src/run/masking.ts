import memoize from 'memoize';
import { collectSecrets } from '../mask/collect.ts';
import { renderedSources } from '../mask/inputs.ts';
import type { KnownValues } from '../mask/known-values.ts';
import { maskSet, type SetReport } from '../mask/mask.ts';
import { maskingOf, mergeSources, textMasker } from '../mask/masking.ts';
import { filesIn, findCredentials, searchAhead, shownFilesOf } from '../mask/pattern-search.ts';
import { maskImage } from '../mask/values.ts';
import type { KubeObject } from '../model/object.ts';
import type { SetResult } from '../model/outcome.ts';
import type { FieldPattern } from '../model/pattern.ts';
import type { MaskSources, Plan } from '../model/plan.ts';
import type { Provenance, RunSettings } from '../model/settings.ts';
import type { PlannedObject } from '../plan/object/planned-object.ts';
import { yieldToNetwork } from '../startup/event-loop.ts';
import type { Progress, Run } from './session.ts';

/** For what cannot wait for the end of the run. It hides the secrets of all sets, as the final report does. */
export interface RunMasker {
  report(result: SetResult): SetReport;
  /** As a report shows it. */
  image(image: string): string;
  /** The values of `objectsRead` are masked as well. */
  text(text: string, objectsRead?: readonly KubeObject[]): string;
  /** The values of the Secrets and the secret inputs, without those that only a pattern finds. */
  secretsByOrigin(): KnownValues;
}

/** The lines of all sets, each once. */
export function maskLinesOf({ sets, config }: RunSettings): FieldPattern[] {
  const lines = [...sets, ...(config?.namedRemoved ?? [])].flatMap(({ mask }) => mask);
  return [...new Map(lines.map((line) => [`${line.object.text} ${line.text}`, line])).values()];
}

/** A set's plan or, if it has none, an empty one with the secrets that are known without it. */
export function knownPlanOf({ plan, settings, rendered }: Progress, provenance: Provenance): Plan & MaskSources {
  return plan ?? { objects: [], faults: [], notes: [], ...renderedSources(settings, provenance, rendered) };
}

function createMasker({ progress, settings, host }: Run): RunMasker {
  const mask = maskLinesOf(settings);
  const plans = [...progress.values()].map((set) => knownPlanOf(set, host.provenance));
  const sources = memoize(() => mergeSources(plans));
  const masking = memoize(() => maskingOf(plans, mask));
  const maskText = memoize(() => textMasker(sources(), mask));
  return {
    report: (result) => maskSet(result, masking()),
    image: (image) => maskImage(image, masking().search),
    secretsByOrigin: memoize(() => collectSecrets(sources(), [], ({ kind }) => kind === 'Secret')),
    text: (text, objectsRead) =>
      objectsRead ? textMasker(mergeSources([sources(), { objectsRead }]), mask)(text) : maskText()(text),
  };
}

const maskers = new WeakMap<Run, { readonly plans: readonly unknown[]; readonly masker: RunMasker }>();

/** Gathering the secrets is slow, so it is done again only when a set has a new plan. */
export function maskerOf(run: Run): RunMasker {
  const plans = [...run.progress.values()].map(({ plan }) => plan);
  const known = maskers.get(run);
  if (known?.plans.length === plans.length && known.plans.every((plan, index) => plan === plans[index])) {
    return known.masker;
  }
  const masker = createMasker(run);
  maskers.set(run, { plans, masker });
  return masker;
}

/** Masking can begin only once all objects are planned. Its slowest search needs no others, so it fills the wait for them. */
export function searchWhileWaiting({ plan, target }: PlannedObject): void {
  // If a search fails, it fails again when the run is masked, and is reported there.
  const later = (search: () => unknown): unknown =>
    yieldToNetwork()
      .then(search)
      .catch(() => undefined);
  for (const text of shownFilesOf(plan)) later(() => searchAhead(text));
  for (const text of filesIn(target.body)) later(() => findCredentials(text));
}
