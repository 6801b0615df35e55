import { open } from 'node:fs/promises';
import { text } from 'node:stream/consumers';

export interface AuditEntry {
  readonly user: string;
  readonly userAgent?: string;
  readonly verb: string;
  readonly uri: string;
  readonly resource?: string;
  readonly subresource?: string;
  readonly namespace?: string;
  readonly name?: string;
  readonly code: number;
  /** As the query says. A DELETE that asks for a dry run in its body alone counts as a write. */
  readonly dryRun: boolean;
  /** A request to change something, whether or not it was granted. */
  readonly write: boolean;
}

function parse(line: string): AuditEntry {
  const { user, userAgent, verb, requestURI: uri, objectRef = {}, responseStatus } = JSON.parse(line);
  const { resource, subresource, namespace, name } = objectRef;
  const dryRun = /[?&]dryRun=All/.test(uri);
  const write = !dryRun && !['get', 'list', 'watch'].includes(verb) && !/^selfsubject/.test(resource);
  const code = responseStatus?.code;
  return { user: user.username, userAgent, verb, uri, resource, subresource, namespace, name, code, dryRun, write };
}

/** Follows an API server's audit log. Each call gives every entry so far, and parses only the new ones. */
export function auditReader(file: string): () => Promise<AuditEntry[]> {
  let offset = 0;
  let entries: Promise<AuditEntry[]> = Promise.resolve([]);
  async function extend(known: AuditEntry[]) {
    const added = await text((await open(file)).createReadStream({ start: offset }));
    const whole = added.slice(0, added.lastIndexOf('\n') + 1);
    offset += Buffer.byteLength(whole);
    return known.concat(whole.split('\n').filter(Boolean).map(parse));
  }
  return () => {
    entries = entries.then(extend);
    return entries;
  };
}
