/* Tells whether a new value of a Secret has lost a credential that the live one holds. */

/** A variable that nothing replaced, or what a Go template prints for a missing value. */
const PLACEHOLDER = /\$\{[^${}]*\}|\$[A-Z_][A-Z\d_]*\b|<nil>|<no value>/g;

/** These match a key in snake case. */
const CREDENTIAL_KEY =
  /(?:pass(?:word|wd|phrase)?|pwd|_pw|token|secret|credentials?|authorization|bearer|(?:_|api|access|secret|private)key(?:_base)?)$/;
const LOOKALIKE_KEY =
  /(?:by|(?:proxy|cgi|wsgi|grpc)_)pass$|(?:public|sort|partition|routing|cache|primary|foreign)_key$/;
const SWITCH = /^(?:true|false|yes|no|on|off)$/i;

/** A URL's password, or the token that stands alone before the host of a web address. */
const URL_CREDENTIAL = /:\/\/[^\s/:@]*:([^\s/@]*)@|(?<=https?):\/\/([^\s/:@]*)@/g;
/** A key and what parts it from its value, as in `a=b`, `"a": "b"`, `<a>b` and `--a b`. */
const KEY = /(?<![\w./${-])([\w.-]+)(?:["']?[ \t]*[=:]|>|(?=[ \t]+[^\s#]))/g;
/** What follows an empty value: a comment, or the line's next assignment. */
const AFTER_EMPTY_VALUE = /^\s+(?:#|\w+=[^=\s])/;
const VALUE = /^\s*(?:"([^"]*)|'([^']*)|((?:<nil>|<no value>|\$\{[^}]*\}|[^\s,;&<"'])*))/;
/** Only this much of a value is read, so that a long line of many keys takes linear time. */
const LONGEST_VALUE = 500;
const COMMENT = /^\s*[#;]/;

export function isBlank(text: string): boolean {
  return text.replace(PLACEHOLDER, '').trim() === '';
}

function isCredentialKey(key: string): boolean {
  const snakeCase = key
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/[.-]/g, '_')
    .toLowerCase();
  return CREDENTIAL_KEY.test(snakeCase) && !LOOKALIKE_KEY.test(snakeCase);
}

function urlCredentialsIn(text: string): string[] {
  if (!text.includes('://')) return [];
  return Array.from(text.matchAll(URL_CREDENTIAL), ([, password, token]) => password ?? token ?? '');
}

function valueAtStartOf(text: string): string {
  if (AFTER_EMPTY_VALUE.test(text)) return '';
  const [, doubleQuoted, singleQuoted, bare] = VALUE.exec(text) ?? [];
  return doubleQuoted ?? singleQuoted ?? bare ?? '';
}

function holdsCredential(key: string, value: string): boolean {
  return (isCredentialKey(key) && !SWITCH.test(value)) || !urlCredentialsIn(value).every(isBlank);
}

/** A place in a text that holds a credential, or that is blank. Its name finds it again after other lines change. */
interface Slot {
  readonly name: string;
  readonly state: 'filled' | 'blank';
}

function* slotsIn(line: string): Generator<Slot> {
  // Most values are one long word, in which the search for keys is slow and finds nothing.
  if (!/[\s=:>]/.test(line) || COMMENT.test(line)) return;
  for (const credential of urlCredentialsIn(line)) {
    const beforeUrl = line.slice(0, Math.min(line.indexOf('://'), LONGEST_VALUE));
    const state = isBlank(credential) ? 'blank' : 'filled';
    yield { name: `the URL after ${beforeUrl}`, state };
    // The start of its line may change as well.
    yield { name: 'any URL', state };
  }
  for (const match of line.matchAll(KEY)) {
    const [matched, name = ''] = match;
    const start = match.index + matched.length;
    const value = valueAtStartOf(line.slice(start, start + LONGEST_VALUE));
    if (isBlank(value)) yield { name, state: 'blank' };
    else if (holdsCredential(name, value)) yield { name, state: 'filled' };
  }
}

/** For each line that has changed, how many more times `wanted` has it than `live`. */
function lineChanges(live: string, wanted: string): [line: string, change: number][] {
  const changes = new Map<string, number>();
  for (const line of wanted.split(/\r?\n/)) changes.set(line, (changes.get(line) ?? 0) + 1);
  for (const line of live.split(/\r?\n/)) changes.set(line, (changes.get(line) ?? 0) - 1);
  return [...changes].filter(([, change]) => change !== 0);
}

function hasBlankSlot(line: string): boolean {
  return slotsIn(line).some(({ state }) => state === 'blank');
}

/** For each name, how many more slots of each state `wanted` has than `live`. Empty if it has no more blank ones. */
function slotChanges(live: string, wanted: string): Record<Slot['state'], number>[] {
  const lines = lineChanges(live, wanted);
  if (!lines.some(([line, change]) => change > 0 && hasBlankSlot(line))) return [];
  const changes = new Map<string, Record<Slot['state'], number>>();
  for (const [line, change] of lines) {
    for (const { name, state } of slotsIn(line)) {
      const count = changes.get(name) ?? { filled: 0, blank: 0 };
      count[state] += change;
      changes.set(name, count);
    }
  }
  return [...changes.values()];
}

/** Whether `wanted` is `live` with placeholders where that has values. */
function isTemplateOf(live: string, wanted: string): boolean {
  const literals = wanted.split(PLACEHOLDER);
  const isUnfilled = live.split(PLACEHOLDER).length >= literals.length;
  if (isUnfilled || !live.startsWith(literals[0] ?? '') || !live.endsWith(literals.at(-1) ?? '')) return false;
  let position = 0;
  for (const literal of literals) {
    const found = live.indexOf(literal, position);
    if (found < 0) return false;
    position = found + literal.length;
  }
  return live.length > literals.join('').length;
}

/** Whether the value of a Secret's `key`, or a credential inside it, becomes empty or a placeholder. */
export function losesValue(key: string, live: string, wanted: string): boolean {
  if (live === wanted || isBlank(live)) return false;
  if (isBlank(wanted)) return true;
  const isOneCredential = isCredentialKey(key) && !live.trim().includes('\n');
  if (isOneCredential && isTemplateOf(live, wanted)) return true;
  return slotChanges(live, wanted).some(({ blank, filled }) => blank > 0 && filled < 0);
}
