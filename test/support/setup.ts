import { join, resolve } from 'node:path';
import spawn from 'nano-spawn';
import { startControlPlane } from './control-plane.ts';
import { scratch } from './scratch.ts';
import { useTools } from './tools.ts';

/** A broken build fails the tests that run the bundle, with its reason, and no others. */
async function buildBundle(): Promise<void> {
  const dist = join(scratch('bundle'), 'dist');
  process.env.FIELDWISE_DIST = dist;
  await spawn('node', ['build.mjs', dist], { cwd: resolve(import.meta.dirname, '../..') }).catch((error) => {
    process.env.FIELDWISE_BUILD_ERROR = error.stderr;
  });
}

/** Vitest's global set-up for test/cluster. The workers inherit this process's environment. */
export default async function setup() {
  await useTools();
  const [plane] = await Promise.all([startControlPlane(), process.env.FIELDWISE_DIST || buildBundle()]);
  process.env.FIELDWISE_CONTROL_PLANE = plane.dir;
  return plane.stop;
}
