# Refuses every request of the preview identity that is not a dry run. Install this before preview.yaml:
# RBAC cannot tell a dry run from a write, so without this policy the preview roles can write.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: fieldwise-preview
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: ["*"]
        apiVersions: ["*"]
        operations: ["*"]
        resources: ["*/*"]
  matchConditions:
    # The same two groups as in the bindings. Whoever is bound and is not matched here can write.
    - name: preview-identity
      expression: >-
        has(request.userInfo.groups) && request.userInfo.groups.exists(group,
        group in ['fieldwise:preview', 'system:serviceaccounts:fieldwise-preview'])
  validations:
    - expression: has(request.dryRun) && request.dryRun
      message: the preview identity may only dry-run
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: fieldwise-preview
spec:
  policyName: fieldwise-preview
  validationActions: [Deny]
