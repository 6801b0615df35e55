import { setImmediate } from 'node:timers/promises';
import type { Fault, Manifest } from '../model/object.ts';
import { readText } from './file.ts';
import { Budget } from './limits.ts';
import { manifestsOf } from './manifest.ts';
import { readDocuments } from './yaml.ts';

export interface Reading {
  readonly manifests: readonly Manifest[];
  readonly faults: readonly Fault[];
}

export function refusal(...faults: readonly Fault[]): Reading {
  return { manifests: [], faults };
}

export function joined(readings: readonly Reading[]): Reading {
  return {
    manifests: readings.flatMap(({ manifests }) => manifests),
    faults: readings.flatMap(({ faults }) => faults),
  };
}

/** Milliseconds of parsing between two turns of the event loop, on which the connection to the cluster waits. */
const TURN = 4;

/** Reads manifests within one budget. */
export class Reader {
  readonly #budget = new Budget();
  readonly #signal: AbortSignal;
  #turn = performance.now();

  constructor(signal: AbortSignal) {
    this.#signal = signal;
  }

  async file(path: string, file: string, writer: 'person' | 'helm' = 'person'): Promise<Reading> {
    const text = readText(path, file);
    return typeof text === 'string' ? this.text(text, file, writer) : refusal(text);
  }

  async text(text: string, file: string, writer: 'person' | 'kustomize' | 'helm'): Promise<Reading> {
    const [manifests, faults]: [Manifest[], Fault[]] = [[], []];
    const budget = this.#budget;
    budget.spend('bytes', Buffer.byteLength(text), { file, line: 1 });
    // Published charts often repeat a label. Helm takes the last, and their users cannot correct them.
    for (const found of readDocuments(text, { file, budget, repeatedKeys: writer === 'helm' })) {
      const entries = !found ? [] : 'value' in found ? manifestsOf(found, file, writer !== 'person') : [found];
      for (const entry of entries) {
        budget.spend('object' in entry ? 'objects' : 'faults', 1, entry.source);
        if ('object' in entry) manifests.push(entry);
        else faults.push(entry);
      }
      if (performance.now() - this.#turn < TURN) continue;
      await setImmediate();
      this.#signal.throwIfAborted();
      this.#turn = performance.now();
    }
    return { manifests, faults };
  }
}
