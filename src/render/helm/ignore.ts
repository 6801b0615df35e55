import { join, posix } from 'node:path';
import { readTextOrEmpty } from '../files/file.ts';

/* Helm reads `.helmignore` by the rules of Go's `filepath.Match`, which are neither Git's nor those of a glob library. */

export const HELMIGNORE = '.helmignore';

/** Takes a name from the chart's folder, with forward slashes. */
export type IgnoreTest = (name: string, isFolder: boolean) => boolean;

const DEFAULT_RULE = 'templates/.?*';
/** Any other rule is left out, such as one with `!` or an escape. That only makes more files count. */
const SIMPLE_RULE = /^(?![#!])(?:[^[\]\\]|\[(?:a-z|A-Z|0-9|\w){1,16}\])+$/;

function patternOf(glob: string): RegExp {
  const escaped = glob.replace(/[.+^$(){}|]/g, '\\$&');
  return new RegExp(`^${escaped.replaceAll('?', '[^/]').replaceAll('*', '[^/]*')}$`, 'u');
}

function testOf(rule: string): IgnoreTest {
  const glob = rule.replace(/\/$/, '');
  const isForFolders = glob !== rule;
  const isPath = glob.includes('/');
  const pattern = patternOf(glob.replace(/^\//, ''));
  return (name, isFolder) => (isFolder || !isForFolders) && pattern.test(isPath ? name : posix.basename(name));
}

export function readIgnoreRules(chart: string): IgnoreTest {
  const lines = readTextOrEmpty(join(chart, HELMIGNORE)).split('\n');
  const rules = lines.map((line) => line.trim()).filter((line) => SIMPLE_RULE.test(line));
  const tests = [...rules, DEFAULT_RULE].map(testOf);
  return (name, isFolder) => tests.some((ignores) => ignores(name, isFolder));
}
