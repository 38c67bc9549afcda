# In the cluster "west", serving asks for the 8 GPUs that it owns.
# The queues are in ../story/queues.yaml.
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: api, namespace: serving, uid: api-1}
spec:
  queueName: main
  podSets:
    - name: main
      count: 8
      template:
        spec:
          containers: [{name: main, resources: {requests: {nvidia.com/gpu: 1}}}]
