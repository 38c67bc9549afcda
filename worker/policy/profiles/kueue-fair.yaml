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
      - name: fair-order
      - name: priority
      - name: age
      - name: fair-preemption
        arguments:
          preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]
