# Two departments divide 256 GPUs. Each team may borrow what the others leave idle.
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: research}
spec: {deserved: {nvidia.com/gpu: 176}}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: language}
spec: {parent: research, deserved: {nvidia.com/gpu: 104}}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: vision}
spec: {parent: research, deserved: {nvidia.com/gpu: 72}}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: product}
spec: {deserved: {nvidia.com/gpu: 80}}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: ranking}
spec: {parent: product, deserved: {nvidia.com/gpu: 48}}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: speech}
spec: {parent: product, deserved: {nvidia.com/gpu: 32}}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: urgent}
value: 100
