apiVersion: berth/v1
kind: Policy
dialect: kai
actions:
  - allocate
  - consolidation
  - reclaim
  - preempt
  - stalegangeviction
tiers:
  - plugins:
      - name: predicates
      - name: proportion
      - name: priority
      - name: elastic
      - name: kubeflow
      - name: ray
      - name: nodeavailability
      - name: gpusharingorder
      - name: gpupack
      - name: resourcetype
      - name: subgrouporder
      - name: taskorder
      - name: nominatednode
      - name: dynamicresources
      - name: nodeplacement
      - name: minruntime
      - name: topology
      - name: snapshot
