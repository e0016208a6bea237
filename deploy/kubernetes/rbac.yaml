# All that a host needs to run sandboxes in one namespace. Give them a namespace of their own: the role can run
# commands in every pod there.
#
#   kubectl create namespace sandboxes
#   kubectl apply --namespace sandboxes --filename rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: tenantbox
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: tenantbox
rules:
  # patch assigns a pod to a sandbox, and starts its lifetime.
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, get, list, patch, delete]
  # A WebSocket opens with GET, and newer clusters check create as well.
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [create, get]
  # patch makes a pod the owner of its policy.
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [create, list, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: tenantbox
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: tenantbox
subjects:
  # For a host that runs in another namespace, name its service account and namespace here.
  - kind: ServiceAccount
    name: tenantbox
