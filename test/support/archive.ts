import { hash } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import spawn from 'nano-spawn';

export interface Archive {
  readonly url: string;
  /** SHA-256 or SHA-512, in hex. */
  readonly hash: string;
  /** How many folders the programs lie beneath. */
  readonly depth: number;
}

/** Downloads a `.tar.gz` and unpacks it, unless its hash is not the pinned one. */
export async function unpack(archive: Archive, dir: string): Promise<void> {
  const response = await fetch(archive.url);
  if (!response.ok) throw new Error(`${archive.url} answered ${response.status}.`);
  const bytes = await response.bytes();
  const found = hash(archive.hash.length === 128 ? 'sha512' : 'sha256', bytes);
  if (found !== archive.hash) throw new Error(`${archive.url} has the hash ${found}, not ${archive.hash}.`);
  await mkdir(dir, { recursive: true });
  await spawn('tar', ['-xzf', '-', '-C', dir, `--strip-components=${archive.depth}`], { input: bytes });
}
