/** Small manifests. `metadata` is merged into the object's own. */
export function object(apiVersion: string, kind: string, name: string, { metadata = {}, ...rest } = {}) {
  return { apiVersion, kind, metadata: { name, ...metadata }, ...rest };
}

export const annotated = (manifest, annotations) => ({ ...manifest, metadata: { ...manifest.metadata, annotations } });
export const within = (namespace, manifest) => ({ ...manifest, metadata: { ...manifest.metadata, namespace } });

export const namespace = (name) => object('v1', 'Namespace', name);
export const configMap = (name, data = { key: 'value' }, rest = {}) =>
  object('v1', 'ConfigMap', name, { data, ...rest });
export const secret = (name, stringData, rest = {}) => object('v1', 'Secret', name, { stringData, ...rest });

export const service = (name, spec = {}) =>
  object('v1', 'Service', name, { spec: { selector: { app: name }, ports: [{ name: 'http', port: 80 }], ...spec } });

export function deployment(name, { container = {}, pod = {}, ...spec } = {}) {
  const template = {
    metadata: { labels: { app: name } },
    spec: { containers: [{ name: 'app', image: 'app:1', ...container }], ...pod },
  };
  return object('apps/v1', 'Deployment', name, {
    spec: { selector: { matchLabels: { app: name } }, template, ...spec },
  });
}

export function job(name, { container = {}, ...spec } = {}) {
  const pod = { restartPolicy: 'Never', containers: [{ name: 'run', image: 'run:1', ...container }] };
  return object('batch/v1', 'Job', name, { spec: { template: { spec: pod }, ...spec } });
}

export const claim = (name, spec = {}) =>
  object('v1', 'PersistentVolumeClaim', name, {
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, ...spec },
  });

export const autoscaler = (name) =>
  object('autoscaling/v2', 'HorizontalPodAutoscaler', name, {
    spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name }, maxReplicas: 10 },
  });

/** The CRD of `Widget`, in a group of the test's own. */
export function widgetDefinition(group, properties, spec = {}) {
  const status = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const openAPIV3Schema = { type: 'object', properties: { spec: { type: 'object', properties, ...spec }, status } };
  const version = {
    name: 'v1',
    served: true,
    storage: true,
    schema: { openAPIV3Schema },
    subresources: { status: {} },
  };
  return object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `widgets.${group}`, {
    spec: { group, scope: 'Namespaced', names: { kind: 'Widget', plural: 'widgets' }, versions: [version] },
  });
}

export const widget = (group, name, spec) => object(`${group}/v1`, 'Widget', name, { spec });
