# Adds to preview.yaml: cluster-scoped kinds, and its kinds other than Secrets in every namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fieldwise-preview-cluster
# Never add admission policies or their bindings: no policy can refuse a write to those.
rules:
  - apiGroups: [""]
    resources: [namespaces, persistentvolumes]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [networking.k8s.io]
    resources: [ingressclasses]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterrolebindings, clusterroles]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [get, list, create, patch, delete]
  # For dry runs of roles that grant more than this identity holds.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles, roles]
    verbs: [bind, escalate]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: fieldwise-preview-cluster
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fieldwise-preview-cluster }
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "fieldwise:preview" }
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:serviceaccounts:fieldwise-preview" }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: fieldwise-preview
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fieldwise-preview }
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "fieldwise:preview" }
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:serviceaccounts:fieldwise-preview" }
