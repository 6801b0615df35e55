import { isUtf8 } from 'node:buffer';
import { kindOfKey } from './credentials/keys.ts';
import { looksGenerated, looksUnusual, SWITCH } from './credentials/values.ts';
import { unescapedFormsOf } from './partial-escapes.ts';
import { isOrdinaryValue } from './set-values.ts';

/** Shorter pieces of a value appear in other text by chance. */
export const SHORTEST = 8;

const GO_ESCAPES: Readonly<Record<string, string>> = { '\x07': '\\a', '\v': '\\v' };

const HTML_ESCAPES: Readonly<Record<string, string>> = {
  '<': '&lt;',
  '>': '&gt;',
  '&': '&amp;',
  "'": '&#39;',
  '"': '&#34;',
};

function jsonQuoted(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

function hex(character: string, width: number): string {
  return (character.codePointAt(0) ?? 0).toString(16).padStart(width, '0');
}

/** As Go's `%q` writes it. */
function goQuoted(text: string): string {
  return text.replace(/["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, (character) => {
    if (/["\\\b\f\n\r\t]/.test(character)) return jsonQuoted(character);
    if (character < '\x80') return GO_ESCAPES[character] ?? `\\x${hex(character, 2)}`;
    return character.length === 1 ? `\\u${hex(character, 4)}` : `\\U${hex(character, 8)}`;
  });
}

/** A longer value is a file or a key, and is not written into a script. */
const LONGEST_PASSWORD = 256;

function withBackslashes(text: string, special: RegExp): string {
  return text.replace(special, '\\$&');
}

/** How a template writes a password into a script or a configuration file. */
function escapedForms(text: string): string[] {
  if (text.length > LONGEST_PASSWORD || /^\w*$/.test(text)) return [];
  const inSingleQuotes = [`'\\''`, `'"'"'`, `\\'`].map((quote) => text.replaceAll("'", quote));
  const backslashed = [/["\\$`]/g, /['\\]/g, /['"\\]/g, /"/g, /\$/g, /\\/g, /[^\w.,+/=:@%-]/g, /[\\.+*?()|[\]{}^$]/g];
  const doubled = [/\$/g, /%/g, /"/g].map((special) => text.replace(special, '$&$&'));
  const inJs = withBackslashes(text, /['"\\]/g).replace(/[<>&=]/g, (found) => `\\u${hex(found, 4).toUpperCase()}`);
  const inForm = text.replaceAll(' ', '+');
  const escaped = backslashed.map((special) => withBackslashes(text, special));
  const unescaped = unescapedFormsOf(text).filter(({ length }) => length >= SHORTEST);
  return [...inSingleQuotes, ...escaped, ...doubled, inJs, inForm, ...unescaped];
}

function quotedForms(text: string): string[] {
  if (/^[\w.-]*$/.test(text)) return [text];
  if (/^[\w.+/=:@-]*$/.test(text)) return [text, encodeURIComponent(text)];
  const json = jsonQuoted(text);
  const goJson = json.replace(/[<>&\u2028\u2029]/g, (character) => `\\u${hex(character, 4)}`);
  const inYaml = text.replaceAll("'", "''");
  const inHtml = text.replace(/[<>&'"]/g, (character) => HTML_ESCAPES[character] ?? character);
  const inUrl = encodeURIComponent(text.toWellFormed());
  const inQuery = inUrl
    .replace(/[!'()*]/g, (character) => `%${hex(character, 2).toUpperCase()}`)
    .replaceAll('%20', '+');
  const escaped = [json, goJson, goQuoted(text), jsonQuoted(json), jsonQuoted(goJson)];
  // Several are usually the same, and each costs a pass over a file.
  return [...new Set([text, ...escaped, inYaml, inUrl, inQuery, inHtml])];
}

/** Base64 of the value alone, and at each of the three offsets that it can have in a text such as `user:password`. */
export function base64Forms(bytes: Buffer): string[] {
  const forms = [bytes.toString('base64')];
  for (let skip = 0; skip < 3 && bytes.length >= SHORTEST; skip++) {
    forms.push(bytes.toString('base64', skip, bytes.length - ((bytes.length - skip) % 3)));
  }
  return forms;
}

/** The other alphabet of base64, which URLs and JSON Web Keys use. A binary value is known only by its base64. */
function urlSafeForms(forms: readonly string[]): string[] {
  return forms
    .filter((form) => form.length >= SHORTEST && /[+/=]/.test(form) && /^[A-Za-z\d+/]+={0,2}$/.test(form))
    .map((form) => Buffer.from(form, 'base64').toString('base64url'));
}

const SETTING = /^(?:- |export )?"?([A-Za-z][\w.-]*)"?(?:: +| ?= ?)["']?([^\s"',;=]+)["']?[,;]?$/;
const HEADING = /^(?:- )?"?([A-Za-z][\w.-]*)"?:(?: [{[|>]-?)?$|^\[([A-Za-z][\w.-]*)\]$/;

const SHEBANG = /^#! ?\/(?:usr\/)?(?:local\/)?s?bin\/(?:env (?:-S )?)?[a-z]{1,12}[\d.]{0,4}(?: -[a-zA-Z]{1,6})?$/;
const SHELL_OPTIONS = /^set(?: [-+][a-zA-Z]{1,5}| pipefail| errexit| nounset| xtrace)+$/;
const XML_DECLARATION = /^<\?xml version=["']1\.\d["'](?: encoding=["'][\w-]{1,12}["'])? ?\?>$/;
const BARE_VARIABLE = /^\$(?:\{(\w+)\}|\((\w+)\))$/;

/** Whether a text is how any script or file may start, or only the name of a variable that nothing filled in. */
export function isBoilerplate(text: string): boolean {
  const variable = BARE_VARIABLE.exec(text);
  if (variable) return !looksGenerated(variable[1] ?? variable[2] ?? '');
  return SHEBANG.test(text) || SHELL_OPTIONS.test(text) || XML_DECLARATION.test(text);
}

/** Whether a line of a secret file is one that any file may have, such as `enabled: true` or `[database]`. */
function isCommonLine(line: string): boolean {
  if (isBoilerplate(line)) return true;
  const heading = HEADING.exec(line);
  if (heading) return !looksUnusual(heading[1] ?? heading[2] ?? '');
  const [, key, value] = SETTING.exec(line) ?? [];
  if (key === undefined || value === undefined || looksUnusual(key)) return false;
  if (SWITCH.test(value) || isBoilerplate(value)) return true;
  return kindOfKey(key) === 'none' && isOrdinaryValue(value) && !looksUnusual(value);
}

/** Every way in which the whole of a value may appear in a manifest or in a server's message. */
export function wholeFormsOf(value: string): string[] {
  const inBase64 = base64Forms(Buffer.from(value));
  const urlSafe = urlSafeForms([value, ...inBase64]);
  return [...new Set([...quotedForms(value), ...escapedForms(value.trim()), ...inBase64, ...urlSafe])];
}

/** A value's lines without their indentation. None if the value is nothing more than one such line. */
export function linesIn(value: string): string[] {
  const lines = value.split(/[\r\n]+/).map((line) => line.trim());
  return lines.filter((line) => line !== '' && line !== value);
}

/** The ways in which one of a value's `count` lines may appear. None if any file may have that line. */
export function lineFormsOf(line: string, count: number): string[] {
  const isTelling = count === 1 || (line.length >= SHORTEST && !isCommonLine(line));
  return isTelling && /[\p{L}\p{N}]/u.test(line) ? quotedForms(line) : [];
}

/** Every way in which a value, or a line of it, may appear. */
export function encodingsOf(value: string): string[] {
  const lines = linesIn(value);
  return [...wholeFormsOf(value), ...lines.flatMap((line) => lineFormsOf(line, lines.length))];
}

/** The text that Helm's `b64dec` gives, if the value is text in base64. */
function fromBase64(value: string): string[] {
  if (value.length < SHORTEST || !/^[A-Za-z\d+/\r\n]+={0,2}$/.test(value)) return [];
  const bytes = Buffer.from(value, 'base64');
  const isText = isUtf8(bytes) && !/[^\P{Cc}\t\r\n]/u.test(bytes.toString());
  return isText ? [bytes.toString()] : [];
}

const YAML_ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f', _: '\u00a0' };

/** What YAML makes of a value that a template writes without `quote`. */
function asYaml(value: string): string[] {
  if (value.includes('\n')) return [];
  const withoutComment = value.replace(/\s#.*/, '');
  const withoutTag = withoutComment.replace(/^[!&]\S*\s+/, '');
  const withoutQuotes = withoutTag.replace(/^(["'])(.*)\1$/, '$2').replaceAll("''", "'");
  const unescaped = value.replace(/\\(.)/g, (_, character: string) => YAML_ESCAPES[character] ?? character);
  return [withoutQuotes.trim(), unescaped];
}

/** The other values that a chart may turn a value into. */
export function derivedValuesOf(value: string): string[] {
  const core = value.trim();
  const decoded = fromBase64(core);
  const others = new Set([...decoded, ...[core, ...decoded].flatMap(asYaml)]);
  others.delete(core);
  return [...others];
}
