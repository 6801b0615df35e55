import { maybe, type Pick, some, someKeys } from './dice.ts';

const FROM_NAME = { valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } };
const FROM_MAP = { valueFrom: { configMapKeyRef: { name: 'settings', key: 'a' } } };
const PROBES = [
  { httpGet: { port: 80 } },
  { httpGet: { port: 80, path: '/ready' }, periodSeconds: 5 },
  { tcpSocket: { port: 80 } },
  { exec: { command: ['true'] }, failureThreshold: 5 },
];
const SOURCES = [
  { emptyDir: {} },
  { emptyDir: { medium: 'Memory' } },
  { configMap: { name: 'settings' } },
  { configMap: { name: 'settings', items: [{ key: 'a', path: 'a' }] } },
  { persistentVolumeClaim: { claimName: 'data' } },
];
const RESOURCES = [{}, { requests: { cpu: '0.5' } }, { requests: { cpu: '250m' }, limits: { memory: '1024Mi' } }];

function container(outer: Pick, name: string, volumes) {
  const pick: Pick = (label, ...options) => outer(`${name} ${label}`, ...options);
  const env = ['A', 'B', 'C', 'D'].map((key) => ({
    name: key,
    ...pick(`env ${key}`, { value: '1' }, { value: '2' }, {}, FROM_NAME, FROM_MAP),
  }));
  const ports = [
    { containerPort: pick('port', 80, 8080), name: maybe(pick, 'port name', 'http') },
    { containerPort: 53, protocol: 'UDP' },
    { containerPort: 53, protocol: maybe(pick, 'protocol', 'TCP') },
  ];
  const mounts = volumes.map((volume) => ({
    name: volume.name,
    mountPath: `/${volume.name}`,
    readOnly: maybe(pick, `${volume.name} read-only`, true),
  }));
  return {
    name,
    image: pick('image', 'app:1', 'app:2', 'app:latest'),
    args: maybe(pick, 'has args', some(pick, 'args', ['--a', '--b', '--c'])),
    env: maybe(pick, 'has env', some(pick, 'env', env), some(pick, 'env', env)),
    ports: maybe(pick, 'has ports', some(pick, 'ports', ports)),
    volumeMounts: maybe(pick, 'has mounts', mounts),
    resources: maybe(pick, 'resources', ...RESOURCES),
    securityContext: maybe(pick, 'security', { runAsUser: 1000 }, { capabilities: { drop: ['ALL'] } }),
    readinessProbe: name === 'init' ? undefined : maybe(pick, 'probe', ...PROBES),
  };
}

/** A Pod template that is valid whatever is picked. */
export function template(pick: Pick, spec = {}) {
  const all = ['cache', 'files'].map((name) => ({ name, ...pick(`${name} source`, ...SOURCES) }));
  const volumes = some(pick, 'volumes', all);
  const names = pick('containers', ['app'], ['app'], ['app', 'side'], ['side', 'app'], ['log', 'app', 'side']);
  return {
    metadata: {
      labels: { app: 'web', ...someKeys(pick, 'pod labels', ['tier']) },
      annotations: maybe(pick, 'has pod annotations', someKeys(pick, 'pod annotations', ['example.com/sum'])),
    },
    spec: {
      containers: names.map((name) => container(pick, name, volumes)),
      initContainers: pick('init', undefined, undefined, [container(pick, 'init', [])]),
      volumes: volumes.length > 0 ? volumes : undefined,
      nodeSelector: maybe(pick, 'has node selector', someKeys(pick, 'node selector', ['disk', 'zone'])),
      tolerations: maybe(pick, 'tolerations', [{ key: 'spot', operator: 'Exists' }]),
      terminationGracePeriodSeconds: maybe(pick, 'grace', 5, 30),
      ...spec,
    },
  };
}

const app = (fields) => ({ spec: { containers: [{ name: 'app', ...fields }] } });

/** What people and controllers do to a Pod template. */
export const TEMPLATE_EDITS = [
  app({ image: 'app:hotfix' }),
  app({ env: [{ name: 'INJECTED', value: 'theirs' }] }),
  app({ env: [{ name: 'A', value: 'theirs' }] }),
  app({ args: ['--debug'] }),
  app({ resources: { requests: { cpu: '500m' }, limits: { memory: '2Gi' } } }),
  app({ ports: [{ containerPort: 9090, name: 'metrics' }] }),
  { spec: { containers: [{ name: 'proxy', image: 'proxy:1' }] } },
  { spec: { containers: [{ name: 'side', image: 'side:hotfix', workingDir: '/tmp' }] } },
  { spec: { nodeSelector: { pool: 'theirs' } } },
  { metadata: { annotations: { 'kubectl.kubernetes.io/restartedAt': '2020-01-01T00:00:00Z' } } },
];
