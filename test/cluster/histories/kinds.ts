import { maybe, type Pick, some, someKeys } from './dice.ts';
import { TEMPLATE_EDITS, template } from './pod.ts';
import { GROUP, WIDGET_EDITS, widget } from './widget.ts';

export interface Kind {
  readonly apiVersion: string;
  readonly kind: string;
  /** Its share of the histories. */
  readonly weight: number;
  /** A valid manifest, less its identity. No pick changes an immutable field. */
  content(pick: Pick): object;
  /** Fragments that another manager patches in or applies. */
  readonly edits: readonly object[];
}

const kind = (apiVersion, name, weight, content, edits): Kind => ({ apiVersion, kind: name, weight, content, edits });
const specs = (...all) => all.map((spec) => ({ spec }));

const selector = { matchLabels: { app: 'web' } };
const WORKLOAD_EDITS = specs({ minReadySeconds: 7 }, ...TEMPLATE_EDITS.map((edit) => ({ template: edit })));
const SURGE = { type: 'RollingUpdate', rollingUpdate: { maxSurge: 2 } };

const configMap = (pick: Pick) => ({
  data: someKeys(pick, 'data', ['a', 'b', 'app.conf', 'constructor'], ['one', 'two', '', 'x: 1\ny: é\n']),
  binaryData: maybe(pick, 'binary', { blob: 'AAEC' }, { blob: 'AAED' }),
});

function secret(pick: Pick) {
  const entries = Object.entries<string>(someKeys(pick, 'data', ['a', 'b', 'c.d'], ['s1', 's2']));
  const [plain, encoded] = [true, false].map((wanted) =>
    entries.filter(([key]) => pick(`${key} is plain`, true, false) === wanted),
  );
  return {
    stringData: plain.length > 0 ? Object.fromEntries(plain) : undefined,
    data: encoded.length > 0 ? Object.fromEntries(encoded.map(([key, value]) => [key, btoa(value)])) : undefined,
  };
}

function service(pick: Pick) {
  const http = { name: 'http', port: pick('port', 80, 81), targetPort: maybe(pick, 'target', 8080, 'http') };
  const more = some(pick, 'ports', [
    { name: 'dns', port: 53, protocol: 'UDP' },
    { name: pick('port name', 'tls', 'https'), port: 443, protocol: maybe(pick, 'protocol', 'TCP') },
  ]);
  return {
    spec: {
      type: pick('type', undefined, undefined, 'ClusterIP', 'NodePort'),
      selector: { app: 'web', ...someKeys(pick, 'selector', ['tier']) },
      ports: pick('order', [http, ...more], [...more, http]),
      sessionAffinity: maybe(pick, 'affinity', 'None', 'ClientIP'),
    },
  };
}

const deployment = (pick: Pick) => ({
  spec: {
    selector,
    replicas: maybe(pick, 'replicas', 2, 3),
    strategy: maybe(pick, 'strategy', { type: 'Recreate' }, { type: 'RollingUpdate' }, SURGE),
    revisionHistoryLimit: maybe(pick, 'revisions', 3),
    template: template(pick),
  },
});

const statefulSet = (pick: Pick) => ({
  spec: {
    selector,
    serviceName: 'web',
    replicas: maybe(pick, 'replicas', 2, 3),
    updateStrategy: maybe(pick, 'strategy', { type: 'OnDelete' }, { rollingUpdate: { partition: 1 } }),
    template: template(pick),
    volumeClaimTemplates: [
      {
        metadata: { name: 'data' },
        spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
      },
    ],
  },
});

const cronJob = (pick: Pick) => ({
  spec: {
    schedule: pick('schedule', '0 * * * *', '@daily'),
    suspend: maybe(pick, 'suspend', false, true),
    concurrencyPolicy: maybe(pick, 'concurrency', 'Forbid'),
    jobTemplate: { spec: { template: template(pick, { restartPolicy: 'Never' }) } },
  },
});

const rule = (resource, ...verbs) => ({ apiGroups: [''], resources: [resource], verbs });
const role = (pick: Pick) => ({
  rules: some(pick, 'rules', [rule('pods', pick('verb', 'get', 'list')), rule('services', 'get', 'watch')]),
});

function ingress(pick: Pick) {
  const backend = { service: { name: 'web', port: pick('port', { number: 80 }, { name: 'http' }) } };
  const paths = [{ path: pick('path', '/', '/shop'), pathType: 'Prefix', backend }];
  return {
    spec: {
      ingressClassName: maybe(pick, 'class', 'inner', 'outer'),
      defaultBackend: maybe(pick, 'default', backend),
      tls: maybe(pick, 'tls', [{ hosts: ['a.test'] }]),
      rules: pick('hosts', ['a.test'], ['a.test', 'b.test']).map((host) => ({ host, http: { paths } })),
    },
  };
}

const networkPolicy = (pick: Pick) => ({
  spec: {
    podSelector: pick('selector', {}, selector, { matchLabels: { tier: 'one' } }),
    policyTypes: maybe(pick, 'types', ['Ingress'], ['Ingress', 'Egress']),
    ingress: maybe(pick, 'ingress', [], [{}], [{ from: [{ podSelector: {} }], ports: [{ port: 80 }] }]),
    egress: maybe(pick, 'egress', [{ ports: [{ port: 53, protocol: 'UDP' }] }]),
  },
});

export const KINDS: readonly Kind[] = [
  kind('v1', 'ConfigMap', 2, configMap, [{ data: { a: 'theirs' } }, { data: { z: 'theirs', 'app.conf': 'one' } }]),
  kind('v1', 'Secret', 2, secret, [{ data: { a: btoa('s3') } }, { data: { z: btoa('s4'), b: btoa('s1') } }]),
  kind(
    'v1',
    'Service',
    3,
    service,
    specs(
      { selector: { app: 'canary' } },
      { ports: [{ name: 'metrics', port: 9090 }] },
      { ports: [{ port: 80, targetPort: 9999 }] },
      { publishNotReadyAddresses: true },
    ),
  ),
  kind('apps/v1', 'Deployment', 6, deployment, [
    ...WORKLOAD_EDITS,
    ...specs({ strategy: { rollingUpdate: { maxSurge: 5 } } }),
  ]),
  kind('apps/v1', 'StatefulSet', 1, statefulSet, WORKLOAD_EDITS),
  kind(
    'batch/v1',
    'CronJob',
    1,
    cronJob,
    specs({ suspend: true }, ...TEMPLATE_EDITS.map((edit) => ({ jobTemplate: { spec: { template: edit } } }))),
  ),
  kind('rbac.authorization.k8s.io/v1', 'Role', 1, role, [{ rules: [rule('events', 'get')] }]),
  kind(
    'networking.k8s.io/v1',
    'Ingress',
    1,
    ingress,
    specs({ ingressClassName: 'theirs' }, { tls: [{ hosts: ['z.test'] }] }),
  ),
  kind(
    'networking.k8s.io/v1',
    'NetworkPolicy',
    1,
    networkPolicy,
    specs({ ingress: [{ ports: [{ port: 22 }] }] }, { ingress: [] }),
  ),
  kind(`${GROUP}/v1`, 'Widget', 6, widget, WIDGET_EDITS),
];
