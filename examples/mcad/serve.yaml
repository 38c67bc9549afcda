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
