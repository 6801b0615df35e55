import { type Result, unplanned } from '../model/outcome.ts';
import type { Settings } from '../model/settings.ts';
import { readInputs, settingsOf } from '../options/inputs.ts';
import type { Env, Event } from './event.ts';
import { intentOf } from './intent.ts';

/** How a run deals with its pull request. */
export interface Contact {
  readonly token?: string;
  readonly merge: boolean;
  readonly comment: boolean;
  readonly requireReview: boolean;
}

/** What the step is to do. `contact` is absent where it has no business with a pull request. */
export type Job =
  | { readonly kind: 'run'; readonly settings: Settings; readonly merge: boolean; readonly contact?: Contact }
  | { readonly kind: 'refuse'; readonly result: Result; readonly contact?: Contact }
  | { readonly kind: 'skip'; readonly reason: string };

export function jobOf(env: Env, event: Event): Job {
  const reading = readInputs(
    (name) => env[`INPUT_${name.toUpperCase()}`],
    (name) => `The input "${name}"`,
  );
  const { name, namespace, command, comment = false, 'github-token': token } = reading.inputs;
  const intent = intentOf(event, command);

  let contact: Contact | undefined;
  if (intent.kind === 'run' && intent.command !== 'drift' && (event.pull || intent.merge) && name) {
    const requireReview = intent.merge && reading.inputs['require-review'] === true;
    if (comment || requireReview) contact = { token, merge: intent.merge, comment, requireReview };
  }

  if (reading.ok && intent.kind === 'run') {
    return { kind: 'run', settings: settingsOf(reading.inputs, intent.command, intent), merge: intent.merge, contact };
  }
  if (reading.ok && intent.kind === 'skip') return { kind: 'skip', reason: intent.reason };
  const errors = [...(intent.kind === 'refuse' ? [intent.reason] : []), ...(reading.ok ? [] : reading.errors)];
  const subject = { name: name ?? 'Fieldwise', namespace };
  const faults = errors.map((message) => ({ message }));
  const result = unplanned(intent.kind === 'run' ? intent.command : (command ?? 'plan'), subject, faults);
  return { kind: 'refuse', result, contact };
}

/** The environment for Helm, Kustomize and credential plugins, which have no use for the token or the kubeconfig. */
export function withoutInputs(env: Env): Env {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith('INPUT_')));
}
