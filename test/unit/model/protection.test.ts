import { expect, test } from 'vitest';
import { claimOn, dependencies, protectionOf } from '../../../src/model/protection.ts';

const guard = { managers: ['fieldwise/shop', 'fieldwise/earlier'], allowDelete: ['PersistentVolume'] };
const id = (kind, group = '', namespace = '', name = 'x') => ({ group, kind, namespace, name });
const by = (manager, operation = 'Apply') => ({ managedFields: [{ manager, operation, apiVersion: 'v1' }] });

test.each([
  [by('fieldwise/shop'), true, undefined],
  [by('fieldwise/earlier'), true, undefined],
  [by('kubectl'), true, undefined],
  [by('fieldwise/other', 'Update'), true, undefined],
  [by('fieldwise/other'), true, 'the set "other" also applies it'],
  [{ annotations: { 'fieldwise/keep': 'true' } }, true, 'its fieldwise/keep annotation keeps it'],
  [by('fieldwise/shop'), false, 'this set did not create it, and only added fields to it'],
])('the claim on %j, created: %s', (metadata, created, claim) => {
  expect(claimOn({ apiVersion: 'v1', kind: 'Secret', metadata }, created, guard)).toBe(claim);
});

test.each([
  [id('Namespace'), true],
  [id('PersistentVolumeClaim'), true],
  [id('CustomResourceDefinition', 'apiextensions.k8s.io'), true],
  [id('PersistentVolume'), false],
  [id('Namespace', 'example.com'), false],
  [id('Secret'), false],
])('%j is protected: %s', (identity, isProtected) => {
  expect(protectionOf(identity, guard)).toEqual(
    isProtected ? expect.stringContaining(`allow-delete: ${identity.kind}`) : undefined,
  );
});

test('what stays needs its namespace, its CRD and its volumes', () => {
  const staying = (kind, group, name, spec) => ({
    id: id(kind, group, 'shop', name),
    plural: `${kind.toLowerCase()}s`,
    body: { apiVersion: group ? `${group}/v1` : 'v1', kind, metadata: { name, namespace: 'shop' }, spec },
  });
  const needs = dependencies([
    staying('Widget', 'example.com', 'w', { volumes: [{ persistentVolumeClaim: { claimName: 'files' } }] }),
    staying('PersistentVolumeClaim', '', 'files', { volumeName: 'disk' }),
    staying('StatefulSet', 'apps', 'db', { replicas: 2, volumeClaimTemplates: [{ metadata: { name: 'data' } }] }),
  ]);
  expect(Object.fromEntries(needs)).toMatchObject({
    '/Namespace//shop': 'Widget shop/w',
    'apiextensions.k8s.io/CustomResourceDefinition//widgets.example.com': 'Widget shop/w',
    '/PersistentVolumeClaim/shop/files': 'Widget shop/w',
    '/PersistentVolume//disk': 'PersistentVolumeClaim shop/files',
    '/PersistentVolumeClaim/shop/data-db-0': 'StatefulSet shop/db',
    '/PersistentVolumeClaim/shop/data-db-1': 'StatefulSet shop/db',
  });
  expect(needs.has('/PersistentVolumeClaim/shop/data-db-2')).toBe(false);
});
