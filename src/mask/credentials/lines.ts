import memoize from 'memoize';

/*
 * The two sides of a changed file share nearly all of their lines, and so do the dashboards of one chart. What lies within
 * one line is therefore looked for line by line, and in each line only once.
 */

/** A shorter text has too few lines that recur. */
const LARGE_FILE = 4096;

/** A line without its indentation. Each filter has one bit in the two numbers. */
interface Line {
  readonly text: string;
  tested: number;
  passed: number;
}

const linesByText = new Map<string, Line>();
let filters = 0;

function lineOf(text: string): Line {
  const known = linesByText.get(text);
  if (known) return known;
  const line = { text, tested: 0, passed: 0 };
  linesByText.set(text, line);
  return line;
}

const distinctLinesOf = memoize((text: string): Line[] => {
  const lines = new Set<Line>();
  for (const line of text.split('\n')) lines.add(lineOf(line.trimStart()));
  return [...lines];
});

type LineTest = (text: string) => boolean;

/** Returns a function that cuts a large file down to the lines that pass, without their indentation. A small text stays whole. */
export function lineFilter(test: LineTest): (text: string) => string {
  const bit = 1 << filters++;
  function passes(line: Line): boolean {
    if (!(line.tested & bit) && test(line.text)) line.passed |= bit;
    line.tested |= bit;
    return (line.passed & bit) !== 0;
  }
  return (text) => {
    if (text.length < LARGE_FILE) return text;
    const lines = distinctLinesOf(text).filter(passes);
    return lines.map((line) => line.text).join('\n');
  };
}

/** Returns a test for whether a text may have a line that passes. A small text always may. */
export function lineScreen(test: LineTest): LineTest {
  const filter = lineFilter(test);
  return (text) => filter(text) !== '';
}
