import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { dump } from 'js-yaml';
import { scratch } from './scratch.ts';

/** Text and bytes are written as they are, an object as YAML (or JSON, by the file's name), and a list as documents. */
export type Files = Readonly<Record<string, string | Uint8Array | object | readonly object[]>>;

function serialise(path: string, content: Files[string]): string | Uint8Array {
  if (typeof content === 'string' || content instanceof Uint8Array) return content;
  const documents = [content].flat().map((document) => JSON.stringify(document, null, 2));
  if (path.endsWith('.json')) return documents.join('\n');
  // The detour through JSON drops undefined values, and leaves no shared object to become an anchor.
  return documents.map((document) => dump(JSON.parse(document))).join('---\n');
}

export type Workspace = ReturnType<typeof workspace>;

/** A checkout in a temporary folder. */
export function workspace(files: Files = {}) {
  const dir = scratch('workspace');
  function write(changed: Files): void {
    for (const [path, content] of Object.entries(changed)) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      writeFileSync(join(dir, path), serialise(path, content));
    }
  }
  write(files);
  return { dir, write, remove: (path: string) => rmSync(join(dir, path), { recursive: true }) };
}
