# Three teams get fair shares of 32 GPUs, and split single ones.
apiVersion: scheduling.run.ai/v2
kind: Queue
metadata: {name: online}
spec:
  resources:
    gpu: {quota: 32, limit: -1, overQuotaWeight: 1}
    cpu: {quota: -1, limit: -1}
    memory: {quota: -1, limit: -1}
---
apiVersion: scheduling.run.ai/v2
kind: Queue
metadata: {name: chat}
spec:
  parentQueue: online
  resources:
    gpu: {quota: 14, limit: -1, overQuotaWeight: 1}
    cpu: {quota: -1, limit: -1}
    memory: {quota: -1, limit: -1}
---
apiVersion: scheduling.run.ai/v2
kind: Queue
metadata: {name: search}
spec:
  parentQueue: online
  resources:
    gpu: {quota: 12, limit: -1, overQuotaWeight: 1}
    cpu: {quota: -1, limit: -1}
    memory: {quota: -1, limit: -1}
---
apiVersion: scheduling.run.ai/v2
kind: Queue
metadata: {name: notebooks}
spec:
  parentQueue: online
  resources:
    gpu: {quota: 6, limit: -1, overQuotaWeight: 1}
    cpu: {quota: -1, limit: -1}
    memory: {quota: -1, limit: -1}
