import { readdirSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { digest } from '../../model/digest.ts';
import type { Manifest } from '../../model/object.ts';
import { readTextOrEmpty } from '../files/file.ts';
import { combineReads, ManifestReader, type ManifestsRead } from '../files/reader.ts';
import type { RenderRequest } from '../request.ts';
import { type Chart, isTestHook, sourceIn, withoutChartName } from './chart.ts';
import { areOnlyCrds, findOutlines, isInCrdsFolder, type ParsedFile } from './crds.ts';
import { markRandom } from './random.ts';

/** For each kind, the lines on which a template starts an object of it. */
function linesByKind(template: string): Map<string, number[]> {
  const lines = new Map<string, number[]>();
  let line = 1;
  let counted = 0;
  // A CRD has tens of thousands of lines after its `kind`, so the text is not split.
  for (const { 1: kind = '', index } of template.matchAll(/^(?:apiVersion:.*\r?\n)?kind: *["']?(\w+)/gm)) {
    line += template.slice(counted, index).split('\n').length - 1;
    counted = index;
    const ofKind = lines.get(kind) ?? [];
    ofKind.push(line);
    lines.set(kind, ofKind);
  }
  return lines;
}

/**
 * The output's line numbers are not the template's, so an object gets the line on which the template names its
 * kind.
 */
function locateInTemplate(manifests: readonly Manifest[], chart: Chart, name: string, template: string): Manifest[] {
  const kinds = linesByKind(template);
  return manifests.map((manifest) => {
    const found = kinds.get(manifest.object.kind) ?? [];
    const line = found.length > 1 ? found.shift() : found[0];
    return { ...manifest, source: sourceIn(chart, name, line) };
  });
}

/** The folders that the renders wrote, in which each template has a file. A repeatable chart has only one. */
export interface OutputFolders {
  readonly first: string;
  /** It has no files from `crds/`. */
  readonly second?: string;
}

function listOutput(folder: string): string[] {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map(({ parentPath, name }) => relative(folder, join(parentPath, name)).replaceAll(sep, '/')).sort();
}

/** Helm writes a comment above the text of a file, and a line break below. */
function withoutFrame(output: string, name: string): string {
  const header = `---\n# Source: ${name}\n`;
  return output.startsWith(header) && output.endsWith('\n') ? output.slice(header.length, -1) : output;
}

/** `parsed` is by the name in the chart, and is used where Helm wrote just that text. */
export async function readOutput(
  chart: Chart,
  { first, second }: OutputFolders,
  parsed: ReadonlyMap<string, ParsedFile>,
  reader: ManifestReader,
  { signal, observer, recordedCrds }: Pick<RenderRequest, 'signal' | 'observer' | 'recordedCrds'>,
): Promise<ManifestsRead> {
  const recorded = (await recordedCrds) ?? [];
  const again = new ManifestReader(signal);
  const readings: ManifestsRead[] = [];
  for (const name of listOutput(first)) {
    const path = join(first, name);
    const template = withoutChartName(name);
    const source = sourceIn(chart, template);
    const { file } = source;
    const output = readTextOrEmpty(path);
    const twin = second && join(second, name);
    const isStable = !twin || isInCrdsFolder(template) || output === readTextOrEmpty(twin);
    const text = withoutFrame(output, name);
    const early = parsed.get(template);
    const known = early?.text === text ? early.read : findOutlines(text, file, isStable ? recorded : []);
    // Where there is no text, reading the file again gives the reason.
    const { manifests, faults } =
      known ?? (await (output ? reader.text(output, file, 'helm') : reader.file(path, file, 'helm')));
    const code = early?.text ?? readTextOrEmpty(join(chart.folder, template));
    const located = locateInTemplate(manifests, chart, template, code);
    if (observer && isStable && areOnlyCrds(located)) observer.noteCrdFile(digest(text), located);
    const kept = located.filter((manifest) => !isTestHook(manifest));
    readings.push({
      manifests:
        isStable || kept.length === 0 ? kept : markRandom(kept, (await again.file(twin, file, 'helm')).manifests),
      faults: faults.map(({ message }) => ({
        message: `In this template's output: ${message}`,
        source,
      })),
    });
  }
  return combineReads(readings);
}
