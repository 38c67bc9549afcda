# One tree. Research and production may borrow from each other; interns are held to their own.
apiVersion: quota.codeflare.dev/v1alpha1
kind: QuotaSubtree
metadata: {name: company, labels: {tree: team}}
spec:
  children:
    - name: company
      quotas: {requests: {cpu: 64, memory: 256Gi, nvidia.com/gpu: 8}}
---
apiVersion: quota.codeflare.dev/v1alpha1
kind: QuotaSubtree
metadata: {name: teams, labels: {tree: team}}
spec:
  parent: company
  children:
    - name: production
      quotas: {requests: {cpu: 32, memory: 128Gi, nvidia.com/gpu: 4}}
    - name: research
      quotas: {requests: {cpu: 24, memory: 96Gi, nvidia.com/gpu: 3}}
    - name: interns
      quotas: {hardLimit: true, requests: {cpu: 8, memory: 32Gi, nvidia.com/gpu: 1}}
---
apiVersion: workload.codeflare.dev/v1beta1
kind: AppWrapper
metadata: {name: sweep, namespace: ml, labels: {team: research}}
spec:
  resources:
    GenericItems:
      - generictemplate:
          apiVersion: apps/v1
          kind: Deployment
          metadata: {name: sweep}
          spec:
            replicas: 3
            template:
              spec:
                containers:
                  - name: main
                    resources: {limits: {cpu: 4, memory: 16Gi, nvidia.com/gpu: 2}}
status: {canrun: true}
---
# Four GPUs, which are production's own.
apiVersion: workload.codeflare.dev/v1beta1
kind: AppWrapper
metadata: {name: serve, namespace: ml, labels: {team: production}}
spec:
  resources:
    GenericItems:
      - generictemplate:
          apiVersion: apps/v1
          kind: Deployment
          metadata: {name: serve}
          spec:
            replicas: 2
            template:
              spec:
                containers:
                  - name: main
                    resources: {limits: {cpu: 4, memory: 16Gi, nvidia.com/gpu: 2}}
