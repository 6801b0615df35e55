import { readFileSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { auditReader } from './audit.ts';
import { connect } from './client.ts';
import { readCredentials, TESTER, writeCredentials } from './credentials.ts';
import { startDaemon } from './daemon.ts';
import { freePorts } from './loopback.ts';
import { scratch } from './scratch.ts';

const START_TIMEOUT = 120_000;

const AUDIT_POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived', 'ResponseStarted'],
  rules: [{ level: 'None', users: [TESTER, 'system:apiserver'] }, { level: 'Metadata' }],
};

export interface ControlPlaneOptions {
  /** Also run kube-controller-manager, which not every installation has: ask `hasProgram` first. */
  readonly controllers?: boolean;
  /** More flags for kube-apiserver. */
  readonly flags?: readonly string[];
}

export type ControlPlane = ReturnType<typeof attach>;

/** The control plane that runs in `dir`, perhaps for another process. */
export function attach(dir: string) {
  const server = readFileSync(join(dir, 'server'), 'utf8');
  return { dir, server, ...readCredentials(dir, server), auditLog: auditReader(join(dir, 'audit.log')) };
}

function etcdFlags(client: string, peer: string): string[] {
  return [
    '--data-dir=etcd',
    `--listen-client-urls=${client}`,
    `--advertise-client-urls=${client}`,
    `--listen-peer-urls=${peer}`,
    `--initial-advertise-peer-urls=${peer}`,
    `--initial-cluster=default=${peer}`,
    '--unsafe-no-fsync',
  ];
}

function serverFlags(etcd: string, port: number): string[] {
  return [
    `--etcd-servers=${etcd}`,
    `--secure-port=${port}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    '--endpoint-reconciler-type=none',
    '--tls-cert-file=server.crt',
    '--tls-private-key-file=server.key',
    '--client-ca-file=client.crt',
    '--token-auth-file=tokens.csv',
    '--authorization-mode=RBAC',
    '--service-cluster-ip-range=10.96.0.0/12',
    '--service-account-key-file=accounts.key',
    '--service-account-signing-key-file=accounts.key',
    '--service-account-issuer=https://kubernetes.default.svc',
    '--allow-privileged',
    // Without controllers, no namespace gets the default ServiceAccount that this plugin demands of Pods.
    '--disable-admission-plugins=ServiceAccount',
    '--audit-policy-file=audit.json',
    '--audit-log-path=audit.log',
    '--audit-log-maxsize=100000',
  ];
}

function controllerFlags(kubeconfig: string): string[] {
  return [
    `--kubeconfig=${kubeconfig}`,
    '--secure-port=0',
    '--leader-elect=false',
    '--service-account-private-key-file=accounts.key',
    '--root-ca-file=server.crt',
  ];
}

/** Starts a real etcd and kube-apiserver from PATH, on loopback and with no nodes. */
export async function startControlPlane({ controllers = false, flags = [] }: ControlPlaneOptions = {}) {
  const dir = scratch('control-plane');
  await writeCredentials(dir);
  const [port, clientPort, peerPort] = await freePorts(3);
  const [etcd, peer] = [`http://127.0.0.1:${clientPort}`, `http://127.0.0.1:${peerPort}`];
  writeFileSync(join(dir, 'server'), `https://127.0.0.1:${port}`);
  writeFileSync(join(dir, 'audit.json'), JSON.stringify(AUDIT_POLICY));
  writeFileSync(join(dir, 'audit.log'), '');
  const plane = attach(dir);
  const { request } = connect(plane);
  const daemons = [
    startDaemon('etcd', etcdFlags(etcd, peer), dir),
    startDaemon('kube-apiserver', [...serverFlags(etcd, port), ...flags], dir),
  ];
  const deadline = Date.now() + START_TIMEOUT;

  async function stop() {
    await Promise.all(daemons.map((daemon) => daemon.stop()));
    await rm(dir, { recursive: true, force: true });
  }

  async function served(path: string) {
    while ((await request('GET', path).catch(() => undefined))?.status !== 200) {
      if (Date.now() > deadline || !daemons.every((daemon) => daemon.running())) {
        const logs = daemons.map((daemon) => daemon.lastWords());
        await stop();
        throw new Error(`The control plane did not start.\n${logs.join('\n')}`);
      }
      await sleep(100);
    }
  }

  await served('/readyz');
  await served('/api/v1/namespaces/default');
  if (controllers) {
    daemons.push(startDaemon('kube-controller-manager', controllerFlags(plane.kubeconfig(TESTER)), dir));
    await served('/api/v1/namespaces/default/serviceaccounts/default');
  }
  return { ...plane, stop, [Symbol.asyncDispose]: stop };
}
