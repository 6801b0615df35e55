import { hash } from 'node:crypto';

/** 64 bits of SHA-256, in hex. */
export function digest(text: string): string {
  return hash('sha256', text, 'hex').slice(0, 16);
}
