import { dirname, resolve } from 'node:path';
import { loadGlob, loadPicomatch } from '../../startup/libraries.ts';
import { displayPath } from './file.ts';

/** `*.yaml` also matches `WEB.YAML`, as a folder does. The rest of a name keeps its case. */
function anyCaseExtension(pattern: string): string {
  const anyCase = (word: string): string => word.replace(/./g, (char) => `[${char}${char.toUpperCase()}]`);
  return pattern.replace(/\.(?:ya?ml|json|\{[a-z,]+\})$/, (extension) => extension.replace(/[a-z]+/g, anyCase));
}

/** The files and folders that a pattern matches, in order. */
export async function expandGlob(cwd: string, pattern: string): Promise<string[]> {
  const options = { cwd, absolute: true, onlyFiles: false, expandDirectories: false };
  const glob = await loadGlob();
  const matches = await glob(anyCaseExtension(pattern), options);
  return matches.map((match) => resolve(match)).sort();
}

/** Whether a path, or a folder around it, is named or matched by one of the patterns. */
export async function loadExcluder(cwd: string, patterns: readonly string[]): Promise<(path: string) => boolean> {
  if (patterns.length === 0) return () => false;
  const picomatch = await loadPicomatch();
  const names = new Set(patterns.filter(Boolean).map((pattern) => displayPath(cwd, resolve(cwd, pattern))));
  const isNamed = (name: string): boolean =>
    names.has(name) || names.has(name.replace(/\.(?:ya?ml|json)$/i, (extension) => extension.toLowerCase()));
  // Each glob is tried on each path, so a list of plain names must not become globs.
  const globs = [...names].filter((name) => /[*?![{(\\|]/.test(name)).map(anyCaseExtension);
  const matches = picomatch(globs, { dot: true });
  // `**` does not match `..`, but `!**/values.yaml` means every such file, also outside the working directory.
  const anywhere = picomatch(
    globs.filter((pattern) => pattern.startsWith('**/')),
    { dot: true },
  );
  const known = new Map<string, boolean>();
  const excluded = (path: string): boolean => {
    if (path === cwd || path === dirname(path)) return false;
    const name = displayPath(cwd, path);
    const answer =
      known.get(path) ??
      (isNamed(name) || matches(name) || anywhere(name.replace(/^(\.\.\/)+/, '')) || excluded(dirname(path)));
    known.set(path, answer);
    return answer;
  };
  return excluded;
}
