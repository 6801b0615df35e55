import { devNull } from 'node:os';
import memoize from 'memoize';
import type { ProgramOptions } from '../program.ts';

/** How Helm is run for one chart. */
export interface HelmOptions extends ProgramOptions {
  /** The run's own environment. All sets of a run have the same object, so it identifies the run. */
  readonly runEnv: ProgramOptions['env'];
}

/** These would point Helm at a cluster of their own, or make it print what it renders. */
const OVERRIDES = /^(?:HELM_(?:KUBE|NAMESPACE$|DEBUG$|DRIVER)|KUBERNETES_|INPUT_)/i;
/** A download of dependencies may need a token for its repository. A render needs none. */
const CREDENTIALS = /TOKEN|SECRET|PASSWORD|CREDENTIAL|ACCESS_KEY|KUBE_?CONFIG./i;

/** Helm is short-lived, and by default spends a sixth of its time on collecting garbage. The job's own value wins. */
const GO_SETTINGS = { GOGC: '400' };

function without(env: ProgramOptions['env'], names: RegExp): ProgramOptions['env'] {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !names.test(name)));
}

/** Helm finds no kubeconfig, until a render gives it the gateway's. All sets of a run share the answer. */
const helmEnvOf = memoize(
  (env: ProgramOptions['env']): ProgramOptions['env'] => ({
    ...GO_SETTINGS,
    ...without(env, OVERRIDES),
    KUBECONFIG: devNull,
  }),
  { cache: new WeakMap() },
);

export function helmOptionsFor({ cwd, env, signal }: ProgramOptions): HelmOptions {
  return { cwd, signal, runEnv: env, env: helmEnvOf(env) };
}

/** The proxy settings stay, for a schema's remote references. Go never sends a request for loopback to a proxy. */
export function withoutJobCredentials(options: HelmOptions): HelmOptions {
  return { ...options, env: without(options.env, CREDENTIALS) };
}
