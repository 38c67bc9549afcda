# Six GPUs are more than research has, so it borrows.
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
