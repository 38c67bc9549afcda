apiVersion: berth/v1
kind: Policy
dialect: berth
actions:
  - reserve
  - start
tiers:
  - plugins:
      - name: namespace-selector
      - name: taints
      - name: node-affinity
      - name: predicates
  - plugins:
      - name: borrowers-last
      - name: priority
      - name: age
      - name: preemption
  - plugins:
      - name: packing
      - name: nodeorder
        arguments:
          leastrequested.weight: 0
          balancedresource.weight: 0
          imagelocality.weight: 0
