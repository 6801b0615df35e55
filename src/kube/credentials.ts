import { resolve } from 'node:path';
import type { User } from '@kubernetes/client-node';
import { dig, get, isMap, type JsonMap, keysOf, listAt, textAt } from '../model/json.ts';
import { Stop } from '../model/stop.ts';
import { fileOf, type Kubeconfig, pemOf } from './kubeconfig.ts';

export interface Credentials {
  readonly headers: Readonly<Record<string, string | string[]>>;
  readonly cert?: string;
  readonly key?: string;
}

type Filled = { headers: Record<string, string>; cert?: string; key?: string };
type Plugin = (options: Filled) => Promise<void>;

const PLUGIN_TIMEOUT = 60_000;

const base64 = (text: string): string => Buffer.from(text).toString('base64');

/** The plugin's settings, with what kubectl gives a plugin and the client library does not. */
function execSettings(exec: JsonMap, { cluster, user }: Kubeconfig): JsonMap {
  const command = textAt(exec, 'command') ?? '';
  const ca = pemOf(cluster, 'certificate-authority');
  const extension = listAt(cluster.fields, 'extensions').find(
    (item) => get(item, 'name') === 'client.authentication.k8s.io/exec',
  );
  const info = exec.provideClusterInfo && {
    cluster: { ...cluster.fields, 'certificate-authority-data': ca && base64(ca), config: get(extension, 'extension') },
  };
  const value = { apiVersion: exec.apiVersion, kind: 'ExecCredential', spec: { interactive: false, ...Object(info) } };
  return {
    ...exec,
    command: /[/\\]/.test(command) ? resolve(user.folder, command) : command,
    env: [...listAt(exec, 'env'), { name: 'KUBERNETES_EXEC_INFO', value: JSON.stringify(value) }],
  };
}

/** The client library is slow to load, so only the part that this user needs is loaded, and only then. */
async function pluginOf(config: Kubeconfig): Promise<Plugin> {
  const { name, fields } = config.user;
  if (isMap(fields.exec)) {
    const auth = new (await import('@kubernetes/client-node/dist/exec_auth.js')).ExecAuth();
    const user = { name, exec: execSettings(fields.exec, config) };
    return (options) => auth.applyAuthentication(user, options);
  }
  const user: User = { name, authProvider: fields['auth-provider'] };
  const provider = textAt(fields, 'auth-provider', 'name');
  if (provider !== 'oidc') throw new Error(`Kubernetes has removed the "${provider}" provider; use its exec plugin`);
  const auth = new (await import('@kubernetes/client-node/dist/oidc_auth.js')).OpenIDConnectAuth();
  return (options) => auth.applyAuthentication(user, options);
}

async function runPlugin(plugin: Promise<Plugin>, options: Filled, { user }: Kubeconfig): Promise<void> {
  const { default: pTimeout } = await import('p-timeout');
  try {
    await pTimeout((await plugin)(options), { milliseconds: PLUGIN_TIMEOUT, message: 'no answer within a minute' });
  } catch (error) {
    // A parse error quotes the plugin's output, which may be the token.
    const cause =
      error instanceof SyntaxError ? 'its output is not an ExecCredential' : (error as Error).message.trim();
    const hint = (error as NodeJS.ErrnoException).code === 'ENOENT' && ' Install it in an earlier step.';
    const plugin = textAt(user.fields, 'exec', 'command') ?? 'auth-provider';
    throw new Stop(`The credential plugin ${plugin} of the kubeconfig failed: ${cause || 'no message'}.${hint || ''}`);
  }
}

function impersonation(user: JsonMap): Record<string, string | string[]> {
  const headers = [
    ['impersonate-user', user.as],
    ['impersonate-uid', user['as-uid']],
    ['impersonate-group', user['as-groups']],
    ...keysOf(user['as-user-extra']).map((key) => [
      `impersonate-extra-${encodeURIComponent(key)}`,
      dig(user, 'as-user-extra', key),
    ]),
  ];
  return Object.fromEntries(headers.filter(([, value]) => value));
}

export interface CredentialSource {
  current(): Promise<Credentials>;
  /** Asks again, unless someone already has since `stale` was handed out. A plugin reruns only once it has expired. */
  renew(stale: Promise<Credentials>): void;
}

export function credentialsOf(config: Kubeconfig): CredentialSource {
  const { user } = config;
  const plugin = user.fields.exec || user.fields['auth-provider'] ? pluginOf(config) : undefined;
  const read = async (): Promise<Credentials> => {
    const token = (fileOf(user, 'tokenFile') ?? textAt(user.fields, 'token'))?.trim();
    const basic = user.fields.username && Buffer.from(`${user.fields.username}:${user.fields.password}`);
    const options: Filled = { headers: {}, cert: pemOf(user, 'client-certificate'), key: pemOf(user, 'client-key') };
    if (token) options.headers.Authorization = `Bearer ${token}`;
    else if (basic) options.headers.Authorization = `Basic ${basic.toString('base64')}`;
    else if (plugin) await runPlugin(plugin, options, config);
    return { ...options, headers: { ...options.headers, ...impersonation(user.fields) } };
  };
  let current = read();
  return {
    current: () => current,
    renew: (stale) => {
      if (stale === current) current = read();
    },
  };
}

/** A kubeconfig for another program, with the credentials already resolved so that no plugin runs twice. */
export function flatKubeconfig({ cluster, user }: Kubeconfig, { headers, cert, key }: Credentials): string {
  const ca = pemOf(cluster, 'certificate-authority');
  const [, token] = /^Bearer (.*)/s.exec(String(headers.Authorization)) ?? [];
  const kept = Object.entries(user.fields).filter(([field]) => /^(as|as-.*|username|password)$/.test(field));
  const pems = { 'client-certificate-data': cert && base64(cert), 'client-key-data': key && base64(key) };
  const trust = { 'certificate-authority': undefined, 'certificate-authority-data': ca && base64(ca) };
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'fieldwise',
    contexts: [{ name: 'fieldwise', context: { cluster: 'fieldwise', user: 'fieldwise' } }],
    clusters: [{ name: 'fieldwise', cluster: { ...cluster.fields, ...trust } }],
    users: [{ name: 'fieldwise', user: { ...Object.fromEntries(kept), ...pems, token } }],
  });
}
