import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { isFoundation, stagesOf, tierOf } from '../../../src/model/order.ts';

function id(type) {
  const [kind, ...group] = type.split('.');
  return { group: group.join('.'), kind, namespace: '', name: 'x' };
}

test.each([
  ['Namespace', 'ServiceAccount'],
  ['CustomResourceDefinition.apiextensions.k8s.io', 'ResourceQuota'],
  ['Role.rbac.authorization.k8s.io', 'RoleBinding.rbac.authorization.k8s.io'],
  ['StorageClass.storage.k8s.io', 'PersistentVolumeClaim'],
  ['PriorityClass.scheduling.k8s.io', 'Pod'],
  ['Secret', 'Deployment.apps'],
  ['Service', 'StatefulSet.apps'],
  ['Deployment.apps', 'Widget.example.com'],
  ['Deployment.apps', 'Service.serving.knative.dev'],
  ['Widget.example.com', 'ValidatingWebhookConfiguration.admissionregistration.k8s.io'],
])('%s is written before %s', (first, second) => {
  expect(tierOf(id(first))).toBeLessThan(tierOf(id(second)));
});

test('a custom kind named Namespace is no foundation', () => {
  expect(['Namespace', 'Namespace.example.com'].map((type) => isFoundation(id(type)))).toEqual([true, false]);
});

test('stages hold each item once, one rank a stage, in numeric and then in given order', async () => {
  await fc.assert(
    fc.property(fc.array(fc.integer({ min: -12, max: 12 })), (ranks) => {
      const items = ranks.map((rank, index) => ({ rank, index }));
      const stages = stagesOf(items, ({ rank }) => rank);
      expect(stages.flat()).toEqual(items.toSorted((a, b) => a.rank - b.rank));
      expect(stages.map((stage) => [...new Set(stage.map(({ rank }) => rank))])).toEqual(
        [...new Set(ranks)].sort((a, b) => a - b).map((rank) => [rank]),
      );
    }),
    { seed: 1 },
  );
});

test("a ServiceAccount's token is written after it", () => {
  const token = { type: 'kubernetes.io/service-account-token' };
  expect(tierOf(id('Secret'), token)).toBeGreaterThan(tierOf(id('ServiceAccount')));
});
