import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/* The second render of a chart must see another time than the first, so that what comes from the clock differs. */

/** `local`: a chart only prints the time in the local zone. `absolute`: it may also use a time that no zone changes. */
export type ClockUse = 'none' | 'local' | 'absolute';

const STRING = /"(?:[^"\\\n]|\\.)*"|`[^`]*`|'\\?.'/g;
/** An action that is no comment, up to its closing braces. Those may also stand in one of its strings. */
const ACTION = new RegExp(String.raw`\{\{(?!-?\s*/\*)(?:${STRING.source}|(?!\}\})[^]){0,10000}`, 'g');

const NOW = /(?<![\w.$])(?:now|ago)\b/;
/** A `now` that goes straight to `date` or `Format`, which print it in the local zone. */
const LOCAL_NOW = /(?<=(?:\{\{-?|[(=])\s*)now\s*\|\s*date ""|\bdate ""\s+(?:now\b(?!\.)|\(now\))|\bnow\.Format\b/g;

/** These use the clock for some arguments, such as one that is not a time. */
const TIME_FUNCTION = /(?<![\w.$])(?:durationRound|date|dateInZone|date_in_zone|htmlDate\w*)\b/;

/** The actions in a text, with their strings emptied. A string may be a template itself, which `tpl` runs. */
function codeIn(text: string): string {
  const emptied = (quoted: string): string => `""${codeIn(quoted.slice(1, -1).replaceAll('\\"', '"'))}`;
  return Array.from(text.matchAll(ACTION), ([action]) => action.replace(STRING, emptied)).join(' ');
}

/** In a values file, a template may stand in double quotes, with its own quotes escaped. */
function allCodeIn(text: string): string {
  const escaped = text.split('\n').filter((line) => line.includes('\\"') && line.includes('{{'));
  return `${codeIn(text)} ${codeIn(escaped.join('\n').replaceAll('\\"', '"'))}`;
}

/** Whether the same inputs may give another render later. */
export function mayReadClock(templates: string): boolean {
  const code = allCodeIn(templates);
  return NOW.test(code) || TIME_FUNCTION.test(code);
}

export function clockUseIn(templates: string): ClockUse {
  const code = allCodeIn(templates);
  if (!NOW.test(code)) return 'none';
  return NOW.test(code.replace(LOCAL_NOW, '""')) ? 'absolute' : 'local';
}

/** Whether the second render must wait for a later second. On Windows, Go ignores `TZ`. */
export function needsLaterSecond(use: ClockUse): boolean {
  return use === 'absolute' || (use === 'local' && process.platform === 'win32');
}

/** Waits for the clock's next second. A timer may fire a millisecond early, so this waits a little longer. */
export function awaitNextSecond(): Promise<void> {
  return sleep(1010 - (Date.now() % 1000));
}

/** In seconds. The two are over a day apart, and their minutes and seconds are those of no real zone. */
const FAR_EAST = 14 * 3600 + 7 * 60 + 30;
const FAR_WEST = -FAR_EAST;

/** A zone file with one fixed offset, in the format of RFC 8536. */
function zoneFileOf(offset: number): Buffer {
  // A time is recognised as one only with an abbreviation that looks like a real zone's.
  const abbreviation = 'XST\0';
  const file = Buffer.alloc(50 + abbreviation.length);
  file.write('TZif');
  // The header's last two counts: of time types, and of the characters in their abbreviations.
  file.writeUInt32BE(1, 36);
  file.writeUInt32BE(abbreviation.length, 40);
  file.writeInt32BE(offset, 44);
  file.write(abbreviation, 50);
  return file;
}

/** Makes a zone in which it is another day, minute and second than here. Returns the value for `TZ`. */
export function writeDistantZone(scratch: string): string {
  const isSameDayInEast = new Date(Date.now() + FAR_EAST * 1000).getUTCDate() === new Date().getDate();
  const path = join(scratch, 'zone');
  writeFileSync(path, zoneFileOf(isSameDayInEast ? FAR_WEST : FAR_EAST));
  return path;
}
