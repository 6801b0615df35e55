import type { Address, Cluster } from '../kube/cluster.ts';
import { type Failure, fieldCauses, type Reply } from '../kube/reply.ts';
import { withoutPaths } from '../model/body.ts';
import type { Json } from '../model/json.ts';
import { mutationsOf } from '../model/mutation.ts';
import type { KubeObject } from '../model/object.ts';
import { findField, type Path, printPath, valueAt } from '../model/path.ts';

export interface Trial {
  /** What was sent in the end. */
  readonly body: KubeObject;
  readonly reply: Reply;
}

/** The fields that the server objects to and whose value in `body` passes `test`. */
function blamed(failure: Failure, body: KubeObject, test: (value: Json | undefined) => boolean): Path[] {
  return fieldCauses(failure).flatMap(({ field }) => {
    const path = findField(body, field);
    return path && test(valueAt(body, path)) ? [path] : [];
  });
}

/** A forced dry run. A custom resource's nulls, which every other way of writing it drops, are dropped if refused. */
export async function dryRun(cluster: Cluster, address: Address, body: KubeObject): Promise<Trial> {
  const reply = await cluster.dry.apply(address, body);
  const nulls = reply.ok
    ? []
    : blamed(reply, body, (value) => value === null).filter((path) => typeof path.at(-1) === 'string');
  return nulls.length > 0 ? dryRun(cluster, address, withoutPaths(body, nulls)) : { body, reply };
}

export function warningsOf(reply: Reply): string[] {
  return reply.ok ? reply.warnings.map((warning) => `The server warns: ${warning}`) : [];
}

/** A new object's diff is its manifest, so what admission makes of that is told beside it. Every Pod is amended. */
export function admissionNotes(body: KubeObject, stored: KubeObject): string[] {
  const isRoutine = (path: string): boolean =>
    body.kind === 'Pod' && /kube-api-access-|^\.spec\.tolerations/.test(path);
  const paths = [...mutationsOf(body, stored)].map(printPath).filter((path) => !isRoutine(path));
  return paths.length > 0 ? [`The cluster's admission rules or defaults also set ${paths.join(', ')}.`] : [];
}
