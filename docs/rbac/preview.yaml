# The preview identity, for a set in the namespace "shop". It can write unless preview-policy.yaml is installed.
apiVersion: v1
kind: Namespace
metadata:
  name: fieldwise-preview
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: previewer
  namespace: fieldwise-preview
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fieldwise-preview
# Add your custom resources by name. Never use "*": it takes in exec, proxies and admission policies.
rules:
  # Grants nothing. It tells Fieldwise to mark what this identity may not dry-run as unchecked, and not to fail.
  - apiGroups: [fieldwise]
    resources: [previews]
    verbs: [use]
  - apiGroups: [""]
    resources: [configmaps, persistentvolumeclaims, pods, serviceaccounts, services]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [apps]
    resources: [daemonsets, deployments, statefulsets]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [batch]
    resources: [cronjobs, jobs]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses, networkpolicies]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [rolebindings, roles]
    verbs: [get, list, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: fieldwise-preview
  namespace: shop
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fieldwise-preview }
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "fieldwise:preview" }
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:serviceaccounts:fieldwise-preview" }
---
# Apart from the rest, so that preview-cluster.yaml does not open the Secrets of every namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fieldwise-preview-secrets
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: fieldwise-preview-secrets
  namespace: shop
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fieldwise-preview-secrets }
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "fieldwise:preview" }
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:serviceaccounts:fieldwise-preview" }
