import parseDuration from 'parse-duration';

/** How one input's text becomes a value. */
export interface InputParser<T> {
  readonly shape: 'text' | 'boolean' | 'list';
  /** For a list: reads one of its items. */
  readonly item?: InputParser<unknown>;
  /** For a list: it is never quoted, and a `#` inside its lines is data. */
  readonly secret?: boolean;
  /** All that it takes, if that is a few words. */
  readonly choices?: readonly string[];
  /**
   * Returns `undefined` only after it has called `onError`. The message continues a sentence after the input's name.
   */
  read(text: string, onError: (message: string) => void): T | undefined;
}

type Parse<T> = (text: string) => T | undefined;

/** Long or multi-line text is more likely a credential in the wrong input than a typing mistake. */
function isSafeToQuote(text: string): boolean {
  return /^.{1,100}$/.test(text);
}

export function one<T>(expected: string, parse: Parse<T>, { secret = false } = {}): InputParser<T> {
  return {
    shape: 'text',
    read(text, onError): T | undefined {
      const value = parse(text);
      if (value === undefined)
        onError(`must be ${expected}${!secret && isSafeToQuote(text) ? `, but is "${text}"` : ''}.`);
      return value;
    },
  };
}

/** The lines of a list that are neither blank nor comments. `index` counts all lines, from 0. */
export function listEntriesOf(text: string, secret = false): { text: string; index: number }[] {
  return text.split(/\r\n?|\n/).flatMap((line, index) => {
    const entry = (secret ? line : line.replace(/\s#(\s.*)?$/, '')).trim();
    return !entry || entry.startsWith('#') ? [] : { text: entry, index };
  });
}

/** One entry a line. */
export function list<T>(
  expected: string,
  parse: Parse<T>,
  { secret = false, choices }: Pick<InputParser<T>, 'secret' | 'choices'> = {},
): InputParser<readonly T[]> {
  return {
    shape: 'list',
    item: { ...one(expected, parse, { secret }), choices },
    secret,
    read(text, onError): readonly T[] | undefined {
      const entries = listEntriesOf(text, secret).map(({ text: entry, index }) => {
        const value = parse(entry);
        const found = !secret && isSafeToQuote(entry) ? `is "${entry}"` : 'is not';
        if (value === undefined) onError(`must be ${expected}, one a line, but line ${index + 1} ${found}.`);
        return value;
      });
      return entries.every((entry) => entry !== undefined) ? entries : undefined;
    },
  };
}

/** A value that fills one line of `base64` or `openssl base64`. One that is all hex is a key or a digest. */
const FULL_BASE64_LINE = /(?<![\w+/.-])(?![\da-f]+$)(?:[a-z\d+/]{64}|[a-z\d+/]{76})$/i;

/** Such as `LICENSE=`, which an unset GitHub secret gives. */
const EMPTY_PAIR = /^(?:[A-Z]{7,}|[a-z]{7,})=$/;

function continuesBase64(line: string, previous = ''): boolean {
  if (EMPTY_PAIR.test(line)) return false;
  return (
    FULL_BASE64_LINE.test(previous) && Buffer.from(line, 'base64').toString('base64') === line.replace(/["']$/, '')
  );
}

/** The last line of wrapped base64 reads as a pair too, and the value would be cut short. `index` counts from 0. */
export function findWrappedLine(entries: readonly { text: string; index: number }[]): number | undefined {
  return entries.find(({ text }, at) => continuesBase64(text, entries[at - 1]?.text))?.index;
}

export const UNWRAP = 'Put the value on one line, as "base64 -w0" does. If that line is a pair of its own, move it.';
const ONE_LINE = ' Pass a value of several lines as base64.';

/** One `name=value` a line. */
export function pairs<T>(...args: Parameters<typeof list<T>>): InputParser<readonly T[]> {
  const parser = list(...args);
  return {
    ...parser,
    read(text, onError): readonly T[] | undefined {
      const entries = listEntriesOf(text, parser.secret);
      const wrapped = findWrappedLine(entries);
      const advice = entries.slice(1).some((entry) => !entry.text.includes('=')) ? ONE_LINE : '';
      if (wrapped === undefined) return parser.read(text, (message) => onError(message + advice));
      onError(`has base64 that is wrapped onto line ${wrapped + 1}. ${UNWRAP}`);
      return undefined;
    },
  };
}

export function matching(pattern: RegExp): Parse<string> {
  return (text) => (pattern.test(text) ? text : undefined);
}

export function among<T extends string>(choices: readonly T[]): Parse<T> {
  return (text) => choices.find((choice) => choice.toLowerCase() === text.toLowerCase());
}

export function either(choices: readonly string[]): string {
  if (choices.length < 2) return choices.join('');
  return `${choices.slice(0, -1).join(', ')} or ${choices.at(-1)}`;
}

export function choice<const T extends string>(...choices: readonly T[]): InputParser<T> {
  return { ...one(either(choices), among(choices)), choices };
}

export const verbatim: InputParser<string> = { shape: 'text', read: (text) => text };

export const boolean: InputParser<boolean> = {
  ...one('true or false', (text) => (/^(true|false)$/i.test(text) ? /^true$/i.test(text) : undefined)),
  shape: 'boolean',
};

/**
 * parse-duration skips what it does not know and takes a bare number for milliseconds, so the form is checked first.
 */
const DURATION = /^(\d+(\.\d+)? ?(ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?) ?)+$/i;
/** Node fires a longer timer at once. */
const LONGEST_TIMER = 2 ** 31 - 1;

export const duration: InputParser<number> = one(
  'a duration with its unit, such as 90s, 5m or 1h30m, above zero and at most 24 days',
  (text) => {
    const milliseconds = DURATION.test(text) ? Math.ceil(parseDuration(text) ?? 0) : 0;
    return milliseconds > 0 && milliseconds <= LONGEST_TIMER ? milliseconds : undefined;
  },
);
