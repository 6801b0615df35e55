import type { Client, Timing } from '../kube/client.ts';
import { readOnly } from '../kube/cluster.ts';
import type { Connection } from '../kube/connection.ts';
import { flatKubeconfig } from '../kube/credentials.ts';
import { describe } from '../kube/reply.ts';
import { digest } from '../model/digest.ts';
import { textAt } from '../model/json.ts';
import type { Subject } from '../model/outcome.ts';
import { managerOf } from '../model/ownership.ts';
import type { Settings } from '../model/settings.ts';
import { Stop } from '../model/stop.ts';
import { type Blueprint, type Brief, planSet } from '../plan/planner.ts';
import { render } from '../render/render.ts';
import type { Host } from './host.ts';
import { conserveMemory } from './memory.ts';

/** A command's connection to one set in one cluster. */
export interface Session {
  readonly settings: Settings;
  readonly host: Host;
  readonly timing: Timing;
  readonly subject: Subject;
  readonly client: Client;
  /** Renders and plans the set, with a cluster that can only read and dry-run. */
  plan(): Promise<Blueprint>;
}

export function openSession(
  settings: Settings,
  host: Host,
  { config, credentials, client, timing }: Connection,
): Session {
  const { name, path, values, set } = settings;
  const { cwd, env, signal, provenance } = host;
  const home = settings.namespace ?? config.namespace ?? 'default';
  const cluster = readOnly(client, managerOf(name), { signal });

  const rendering: Brief['render'] = async (grounds) => {
    const rendered = await render({
      ...{ cwd, env, signal, path, values, set },
      async release() {
        const [{ discovery, installed }, version] = await Promise.all([grounds, cluster.fetch('/version')]);
        if (!version.ok) throw new Stop(`The cluster's version cannot be read: ${describe(version)}`);
        const apis = discovery.resources.flatMap(({ apiVersion, kind }) => [apiVersion, `${apiVersion}/${kind}`]);
        return {
          name,
          namespace: home,
          upgrade: installed,
          kubeconfig: flatKubeconfig(config, await credentials.current()),
          kubeVersion: textAt(version.object, 'gitVersion') ?? '',
          apiVersions: [...new Set(apis)],
        };
      },
    });
    await conserveMemory(rendered.manifests.length);
    return rendered;
  };

  const cancelled = new Promise<never>((_, reject) => {
    signal.addEventListener('abort', () => reject(new Stop('The run was cancelled before it wrote anything.')));
  });
  cancelled.catch(() => undefined);
  return {
    ...{ settings, host, timing, client },
    subject: { name, namespace: home, cluster: { id: digest(config.server.href), name: config.cluster.name } },
    plan: () => Promise.race([cancelled, planSet({ cluster, settings, provenance, home, render: rendering })]),
  };
}
