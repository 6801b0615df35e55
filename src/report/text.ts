import type { Identity } from '../model/object.ts';

/** Prose, in which backticks mark code; text to show exactly; or words of our own to stress. */
export type Piece = string | { readonly code: string } | { readonly strong: string };
export type Text = readonly Piece[];

/** A line of a diff. `@` names the field that the lines below it belong to. */
export interface Line {
  readonly sign: '+' | '-' | ' ' | '@' | '!';
  readonly text: string;
}

export function plural(count: number, noun: string, many = `${noun}s`): string {
  return `${count.toLocaleString('en-US')} ${count === 1 ? noun : many}`;
}

export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

export function joined(texts: readonly Text[], separator: string): Text {
  return texts.filter((text) => text.length > 0).flatMap((text, index) => (index > 0 ? [separator, ...text] : text));
}

function placed({ namespace, name }: Identity): Piece {
  return { code: namespace ? `${namespace}/${name}` : name };
}

export function named(id: Identity): Text {
  return [`${id.kind} `, placed(id)];
}

/** Many objects, with each kind said once. */
export function listed(ids: readonly Identity[]): Text {
  const kinds = [...Map.groupBy(ids, ({ kind }) => kind)];
  return joined(
    kinds.map(([kind, members]) => [
      `${kind} `,
      ...joined(
        members.map((id) => [placed(id)]),
        ', ',
      ),
    ]),
    ' · ',
  );
}

const UNSEEN =
  /(?![\t\n])(?<!\p{Extended_Pictographic}\ufe0f?(?=[\ufe0f\u200d]))[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{DI}]/gu;

/** Spells out what would be invisible or would steer a display: controls, escapes, and marks of direction. */
export function visible(text: string): string {
  if (!/[^\t\n -~]/.test(text)) return text;
  return text.replace(UNSEEN, (character) =>
    character === '\r' ? '\\r' : `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}
