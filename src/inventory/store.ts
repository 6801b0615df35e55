import { gunzipSync, gzipSync } from 'node:zlib';
import memoize from 'memoize';
import { type Address, type Cluster, SECRETS } from '../kube/cluster.ts';
import { describeFailure, type Failure } from '../kube/http/reply.ts';
import { isFailedRead, read } from '../kube/read.ts';
import { get, isList, type Json, listAt, textAt } from '../model/json.ts';
import { type KubeObject, keyOf } from '../model/object.ts';
import { UserError } from '../model/user-error.ts';
import type { Inventory, InventoryEntry } from './inventory.ts';

/** The stored form is described in docs/inventory.md. Every later release must still read it. */
const VERSION = 1;
type Row = [
  group: string,
  kind: string,
  namespace: string,
  name: string,
  uid: string,
  body: string,
  owned: string,
  flags: string,
];
type Document = Omit<Inventory, 'entries'> & { version: number; objects: Row[] };

export const INVENTORY_TYPE = 'fieldwise/inventory';
const SECRET_LIMIT = 1 << 20;

function pack({ entries, ...about }: Inventory): string {
  const objects = [...entries.values()].map(({ id, uid = '', body = '', owned = '', ...is }): Row => {
    const flags = `${is.created ? 'c' : ''}${is.pending ? 'p' : ''}${is.unhealthy ? 'u' : ''}${is.filled ? 'f' : ''}`;
    return [id.group, id.kind, id.namespace, id.name, uid, body, owned, flags];
  });
  return gzipSync(JSON.stringify({ version: VERSION, ...about, objects } satisfies Document)).toString('base64');
}

/** An apply checks the size of an inventory, and then stores the same one. */
export const encodeInventory: (inventory: Inventory) => string = memoize(pack, { cache: new WeakMap() });

export function fitsItsSecret(inventory: Inventory): boolean {
  return Buffer.byteLength(encodeInventory(inventory), 'base64') <= SECRET_LIMIT;
}

function unpack(encoded: string): Json | undefined {
  try {
    return JSON.parse(gunzipSync(Buffer.from(encoded, 'base64'), { maxOutputLength: 64 << 20 }).toString());
  } catch {
    return undefined;
  }
}

function isRow(row: Json): row is Row {
  return isList(row) && row.length >= 8 && row.slice(0, 8).every((cell) => typeof cell === 'string');
}

function entryOf([group, kind, namespace, name, uid, body, owned, flags]: Row): InventoryEntry {
  return {
    id: { group, kind, namespace, name },
    uid: uid || undefined,
    body: body || undefined,
    owned: owned || undefined,
    created: flags.includes('c'),
    pending: flags.includes('p'),
    unhealthy: flags.includes('u'),
    filled: flags.includes('f') || undefined,
  };
}

/** Nothing if it is damaged, or in a format that this release does not know. */
export function decodeInventory(encoded: string): Inventory | undefined {
  const { version, objects, ...about }: Document = Object(unpack(encoded));
  const isWhole = about.hooks && about.path && about.values && isList(objects) && objects.every(isRow);
  if (version !== VERSION || !isWhole) return undefined;
  return { ...about, entries: new Map(objects.map(entryOf).map((entry) => [keyOf(entry.id), entry])) };
}

function encodedIn(secret: KubeObject): string {
  return textAt(secret, 'data', 'inventory') ?? '';
}

export function inventoryIn(secret: KubeObject): Inventory | undefined {
  return decodeInventory(encodedIn(secret));
}

/** The keys of the objects that an inventory lists, as far as they can be read in any format. */
export function keysIn(secret: KubeObject): Set<string> {
  const rows = listAt(unpack(encodedIn(secret)), 'objects').filter(isRow);
  return new Set(rows.map((row) => keyOf(entryOf(row).id)));
}

/** A set's inventory as it was read. A `secret` with no `inventory` is a damaged one. */
export interface StoredInventory {
  readonly set: string;
  readonly address: Address;
  readonly secret?: KubeObject;
  readonly inventory?: Inventory;
}

function unreadable({ namespace, name }: Address, failure: Failure): UserError {
  const rights =
    ' A plan needs get on it, and get, patch and create on each object, since a dry run takes the rights of a write.' +
    ' docs/security.md has a preview role that can dry-run and cannot write.';
  return new UserError(
    `The inventory, Secret ${namespace}/${name}, cannot be read: ${describeFailure(failure)}${failure.status === 403 ? rights : ''}`,
  );
}

export function inventoryKey(set: string, namespace: string): string {
  return keyOf({ group: '', kind: 'Secret', namespace, name: `fieldwise.${set}` });
}

export async function readInventory(cluster: Cluster, set: string, namespace: string): Promise<StoredInventory> {
  const address = { resource: SECRETS, namespace, name: `fieldwise.${set}` };
  const seen = await read(cluster, address);
  if (isFailedRead(seen)) throw unreadable(address, seen.failure);
  const secret = seen.object;
  const inventory = secret && inventoryIn(secret);
  const version = secret && !inventory ? Number(get(unpack(encodedIn(secret)), 'version')) : VERSION;
  if (version > VERSION)
    throw new UserError(`A newer Fieldwise wrote this set's inventory (format ${version}). Upgrade.`);
  return { set, address, secret, inventory };
}
