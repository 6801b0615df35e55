import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { textAt } from '../../model/json.ts';
import type { Manifest, Source } from '../../model/object.ts';
import type { ChartVersion } from '../../model/rendered.ts';
import { readTextOrEmpty, readYamlOrNull } from '../files/file.ts';
import { MAX_BYTES } from '../limits.ts';
import { leavesOf } from '../stderr.ts';
import { listChartFiles } from './chart-files.ts';
import { type ClockUse, clockUseIn, mayReadClock } from './clock.ts';

export interface Chart {
  /** Where Helm reads it: the checkout, or a copy with its dependencies. */
  readonly folder: string;
  /** Its folder, as messages name it. */
  readonly shown: string;
  /** Only for the `chart` input. */
  readonly published?: ChartVersion;
}

export function sourceIn({ shown, published }: Chart, name: string, line = 1): Source {
  return { file: shown === '.' ? name : `${shown}/${name}`, line, ...(published && { isPublished: true }) };
}

/** Helm starts each path with the chart's name, which need not be its folder's. */
export function withoutChartName(path: string): string {
  return path.slice(path.indexOf('/') + 1);
}

export function isTestHook({ object }: Manifest): boolean {
  const hooks = textAt(object, 'metadata', 'annotations', 'helm.sh/hook')?.split(',');
  return hooks?.every((hook) => /^\s*test(?:-success|-failure)?\s*$/i.test(hook)) ?? false;
}

/** The chart's file names, templates and metadata. Errors quote them, and they hold no values. */
export function readChartCode({ folder }: Chart): string {
  const textOf = (name: string): string => {
    try {
      if (name.endsWith('.tgz'))
        return gunzipSync(readFileSync(join(folder, name)), { maxOutputLength: MAX_BYTES }).toString();
      const code = /(?:^|\/)(?:templates\/|Chart\.|requirements\.|values\.schema\.json)/.test(name);
      return code ? readFileSync(join(folder, name), 'utf8') : '';
    } catch {
      return '';
    }
  };
  return Array.from(listChartFiles(folder), (name) => `${name} ${textOf(name)}`).join(' ');
}

/** What a chart's templates make use of. */
export interface ChartUses {
  readonly clockUse: ClockUse;
  readonly mayReadClock: boolean;
  readonly readsFiles: boolean;
  readonly looksUpSecrets: boolean;
}

/** The `{{ }}` in all of a chart's files. The text around them, such as a README's, must not be taken for code. */
function readAllActions({ folder }: Chart): string {
  const texts = Array.from(listChartFiles(folder), (name) => readTextOrEmpty(join(folder, name)));
  const pieces = texts.flatMap((text) => text.split('{{').slice(1));
  return pieces.map((piece) => `{{${piece.slice(0, piece.indexOf('}}') + 1)}}`).join(' ');
}

export function inspectChart(chart: Chart, valuesText: string): ChartUses {
  // Values can hold templates too, which `tpl` runs.
  const code = [readChartCode(chart), ...leavesOf(readYamlOrNull(join(chart.folder, 'values.yaml'))), valuesText].join(
    '\n',
  );
  const readsFiles = /\bFiles\b/.test(code);
  // `tpl` can also run any file that `.Files` reads.
  const allCode = readsFiles && /\btpl\b/.test(code) ? `${code} ${readAllActions(chart)}` : code;
  return {
    clockUse: clockUseIn(allCode),
    mayReadClock: mayReadClock(allCode),
    readsFiles,
    looksUpSecrets: /\blookup\s+"v1"\s+"Secret"/.test(allCode),
  };
}
