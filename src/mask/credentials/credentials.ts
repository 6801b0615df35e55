import { listedArgumentsIn } from './arguments.ts';
import { assignedCredentialsIn, credentialsOfValue } from './assignments.ts';
import { knownFormsIn } from './forms.ts';
import { isStrong, type KeyKind } from './keys.ts';
import { credentialsOfLine, nestedCredentialsIn } from './nesting.ts';
import { type Span, shifted, spansOf } from './span.ts';
import { urlCredentialsIn } from './urls.ts';
import { looksGenerated } from './values.ts';

/** The `=` of such a text is padding, and no assignment. A binary file in base64 is slow to search. */
const ONLY_BASE64 = /^[A-Za-z\d+/]+={1,2}$/;

/** Where a command line, a URL or an embedded file holds credentials, by what stands around them. */
export function credentialsIn(text: string): Span[] {
  if (!/[:=<$\s]|^-p|^\{/.test(text) || ONLY_BASE64.test(text)) return [];
  return [
    ...urlCredentialsIn(text),
    ...knownFormsIn(text),
    ...assignedCredentialsIn(text),
    ...nestedCredentialsIn(text),
    ...listedArgumentsIn(text),
  ];
}

/** What a field's own key says to hide of its value. A file is judged line by line. */
export function credentialsUnder(kind: KeyKind, text: string): Span[] {
  if (kind === 'none') return [];
  const value = text.trim();
  const isFile = value.includes('\n') || /^(?:\{\s*"|\[\s*["{]|<\w+[ >].*>$)/.test(value);
  if (!isFile) {
    // Under a key that only mentions a credential, several words are a list, a command or a sentence.
    const isOneValue = isStrong(kind) || !/\s|=[^=]/.test(value.replace(/^(?:Bearer|Basic) /, ''));
    return isOneValue ? shifted(credentialsOfValue(kind, value), text.indexOf(value)) : [];
  }
  if (/-----BEGIN (?:CERTIFICATE|[A-Z ]{0,10}PUBLIC KEY)/.test(value)) return [];
  const lines = [...text.matchAll(/\S(?:.*\S)?/g)];
  return [
    ...lines.flatMap(({ 0: line, index }) => shifted(credentialsOfLine(kind, line), index)),
    ...(isStrong(kind) ? spansOf(text, /([\w+/-]{12,}=*)/dg, looksGenerated) : []),
  ];
}
