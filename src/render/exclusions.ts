import { existsSync } from 'node:fs';
import { basename, dirname, join, matchesGlob, resolve } from 'node:path';
import { displayPath } from './files/file.ts';
import type { RenderRequest } from './request.ts';
import type { Input } from './sources.ts';

function looseNameOf(path: string): string {
  return basename(path)
    .toLowerCase()
    .replace(/[-_]|\.ya?ml$/g, '');
}

/**
 * For each `!` line that was probably meant for a file that is still applied. In .gitignore a bare name or glob counts
 * in any folder, and here it does not.
 */
export function missedExclusionWarnings(
  { cwd, path }: Pick<RenderRequest, 'cwd' | 'path'>,
  inputs: readonly Input[],
): string[] {
  const patterns = path.filter((line) => line.startsWith('!')).map((line) => line.slice(1).trim());
  const absent = patterns.filter((pattern) => !existsSync(resolve(cwd, pattern)));
  if (absent.length === 0) return [];
  const files = inputs.filter(({ type }) => !type).map((input) => input.path);
  const byName = new Map(files.map((file) => [looseNameOf(file), file]));
  const byPath = new Map(files.map((file) => [join(dirname(file), looseNameOf(file)), file]));
  const findMeant = (pattern: string): string | undefined => {
    const isBare = !pattern.includes('/');
    if (pattern.includes('*')) return isBare ? files.find((file) => matchesGlob(basename(file), pattern)) : undefined;
    const name = looseNameOf(pattern);
    return isBare ? byName.get(name) : byPath.get(resolve(cwd, dirname(pattern), name));
  };
  return absent.flatMap((pattern) => {
    const meant = findMeant(pattern);
    if (!meant) return [];
    return `\`!${pattern}\` in \`path\` does not exclude ${displayPath(cwd, meant)}. If it should, write that path.`;
  });
}
