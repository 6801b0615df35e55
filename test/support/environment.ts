import { scratch } from './scratch.ts';

/** An empty home, so that no program finds the kubeconfig, caches or Helm plugins of whoever runs the tests. */
export function homeEnvironment(): NodeJS.ProcessEnv {
  return { HOME: scratch('home') };
}

/** A whole environment that inherits PATH and nothing else: no kubeconfig, token or proxy. */
export function cleanEnvironment(): NodeJS.ProcessEnv {
  return { PATH: process.env.PATH, LANG: 'C.UTF-8', TMPDIR: scratch('tmp'), ...homeEnvironment() };
}
