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
