apiVersion: berth/v1
kind: Policy
dialect: kueue
actions:
  - resume
  - admit
tiers:
  - plugins:
      - name: namespace-selector
      - name: taints
      - name: node-affinity
  - plugins:
      - name: borrowers-last
      - name: priority
      - name: age
      - name: classic-preemption
