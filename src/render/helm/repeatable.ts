import { join } from 'node:path';
import { readText } from '../files/file.ts';
import { listChartFiles } from './chart-files.ts';

/*
 * Proves from its templates that a chart renders the same text each time, so that it needs no second render. Whatever
 * is not known to be repeatable counts as random. That includes `tpl`, which runs text that cannot be read here.
 */

/** Keywords, and functions whose result follows from their arguments. The gateway repeats its answers to `lookup`. */
const REPEATABLE = new Set(
  `if else end with range define block template break continue nil true false
  and or not eq ne lt le gt ge len index slice print printf println urlquery
  include required fail lookup default empty coalesce ternary all any
  toYaml toYamlPretty fromYaml fromYamlArray toJson toPrettyJson toRawJson fromJson fromJsonArray toToml
  quote squote cat indent nindent trim trimAll trimPrefix trimSuffix trunc substr repeat replace nospace
  upper lower title camelcase snakecase kebabcase contains hasPrefix hasSuffix split splitList join base dir ext
  regexMatch regexFind regexFindAll regexReplaceAll regexReplaceAllLiteral regexSplit semver semverCompare
  b64enc b64dec sha1sum sha256sum sha512sum adler32sum toString toStrings atoi int int64 float64
  add add1 sub mul div mod min max floor ceil round until untilStep seq
  list tuple first last rest append prepend concat compact uniq without has reverse sortAlpha
  dict get set unset hasKey dig pick omit pluck merge mergeOverwrite deepCopy kindIs kindOf typeIs typeOf`.split(/\s+/),
);

/** These hold an unordered list, a memory address, or files of which any one may win. */
const UNSTABLE_FIELD =
  /\.(?:Capabilities|APIVersions|Chart|Metadata)$|\.(?:APIVersions\.(?!Has$)|Subcharts|Maintainers|Dependencies|AsConfig|AsSecrets)/;
/** The verb of `printf` for a memory address. */
const ADDRESS_VERB = /%[^a-z%]*p/;

const ACTION_START = /\{\{(?:-\s)?/g;
const TOKEN = /\s*(\/\*[\s\S]*?\*\/|-?\}\}|"(?:[^"\\\n]|\\.)*"|`[^`]*`|[()|,]|:?=|[-+]?[\w$.]+)/y;

/** The tokens of each `{{ }}`. Absent if one cannot be read. */
function actionsIn(template: string): string[][] | undefined {
  const actions: string[][] = [];
  ACTION_START.lastIndex = 0;
  while (ACTION_START.test(template)) {
    const tokens: string[] = [];
    TOKEN.lastIndex = ACTION_START.lastIndex;
    for (let token = TOKEN.exec(template)?.[1]; !token?.endsWith('}}'); token = TOKEN.exec(template)?.[1]) {
      if (token === undefined) return undefined;
      if (!token.startsWith('/*')) tokens.push(token);
    }
    actions.push(tokens);
    ACTION_START.lastIndex = TOKEN.lastIndex;
  }
  return actions;
}

/**
 * The root context holds the unstable fields too, so it may only be handed on to another template. `isAtRoot` says
 * that `.` may be that context.
 */
function isRepeatableAction(tokens: readonly string[], isAtRoot: boolean): boolean {
  // The first token of the current command, at each depth of parentheses.
  const commands: (string | undefined)[] = [undefined];
  return tokens.every((token) => {
    const command = commands.pop();
    if (token === ')') return true;
    commands.push(token === '|' || token.endsWith('=') ? undefined : (command ?? token));
    if (token === '(') commands.push(undefined);
    if (token === '$' || (token === '.' && isAtRoot)) return command === 'include' || command === 'template';
    if (/^["`]/.test(token)) return !ADDRESS_VERB.test(token);
    return /^[a-z_]/i.test(token) ? REPEATABLE.has(token) : !UNSTABLE_FIELD.test(token);
  });
}

export function isRepeatableTemplate(template: string): boolean {
  // For each open block, whether it has given `.` another value.
  const blocks: boolean[] = [];
  const isRepeatable = (tokens: readonly string[]): boolean => {
    const isElse = tokens[0] === 'else';
    if (isElse || tokens[0] === 'end') blocks.pop();
    const isAtRoot = !blocks.includes(true);
    const keyword = tokens[isElse ? 1 : 0] ?? '';
    if (keyword === 'with' || keyword === 'range') blocks.push(true);
    else if (isElse || ['if', 'define', 'block'].includes(keyword)) blocks.push(false);
    return isRepeatableAction(tokens, isAtRoot);
  };
  return actionsIn(template)?.every(isRepeatable) ?? false;
}

export function isRepeatableChart(folder: string): boolean {
  return listChartFiles(folder).every((name) => {
    // Helm finds more templates in a subchart's archive.
    if (name.endsWith('.tgz')) return false;
    if (!name.split('/').includes('templates')) return true;
    const template = readText(join(folder, name), name);
    return template.ok && isRepeatableTemplate(template.value);
  });
}
