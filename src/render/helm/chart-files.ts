import { readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { tryStat } from '../files/file.ts';
import { HELMIGNORE, readIgnoreRules } from './ignore.ts';

/**
 * The names of the files that Helm loads from a chart's folder, in order. Like Helm, it follows symbolic links and
 * obeys `.helmignore`. A folder that is not wanted is not entered.
 */
export function listChartFiles(chart: string, isWanted: (name: string) => boolean = () => true): Generator<string> {
  const isIgnored = readIgnoreRules(chart);

  /** `parents` are the real paths of the folders above. A link may lead back to one of them. */
  function* walk(prefix: string, real: string, parents: readonly string[]): Generator<string> {
    if (parents.includes(real)) return;
    const entries = readdirSync(real, { withFileTypes: true });
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const name = prefix + entry.name;
      if (entry.name === '.git' || !isWanted(name)) continue;
      const path = join(real, entry.name);
      const isLink = entry.isSymbolicLink();
      const stats = isLink ? tryStat(path) : entry;
      if (!stats || (name !== HELMIGNORE && isIgnored(name, stats.isDirectory()))) continue;
      if (stats.isDirectory()) yield* walk(`${name}/`, isLink ? realpathSync.native(path) : path, [...parents, real]);
      else if (stats.isFile()) yield name;
    }
  }
  return walk('', realpathSync.native(chart), []);
}
