# Research runs on both GPUs. Serving takes one back, and shares it between two pods.
apiVersion: v1
kind: Pod
metadata:
  name: sweep-a
  labels: {kai.scheduler/queue: research}
spec:
  schedulerName: kai-scheduler
  nodeName: gpu-1
  containers: [{name: main, image: train, resources: {limits: {nvidia.com/gpu: 1}}}]
status: {phase: Running}
---
apiVersion: v1
kind: Pod
metadata:
  name: sweep-b
  labels: {kai.scheduler/queue: research}
spec:
  schedulerName: kai-scheduler
  nodeName: gpu-1
  containers: [{name: main, image: train, resources: {limits: {nvidia.com/gpu: 1}}}]
status: {phase: Running}
---
apiVersion: v1
kind: Pod
metadata:
  name: chat
  labels: {kai.scheduler/queue: serving}
  annotations: {gpu-fraction: "0.5"}
spec:
  schedulerName: kai-scheduler
  containers: [{name: main, image: serve}]
---
apiVersion: v1
kind: Pod
metadata:
  name: search
  labels: {kai.scheduler/queue: serving}
  annotations: {gpu-fraction: "0.5"}
spec:
  schedulerName: kai-scheduler
  containers: [{name: main, image: serve}]
