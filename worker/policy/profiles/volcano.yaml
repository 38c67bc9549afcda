apiVersion: berth/v1
kind: Policy
dialect: volcano
actions:
  - enqueue
  - allocate
  - backfill
tiers:
  - plugins:
      - name: priority
      - name: gang
        enablePreemptable: false
      - name: conformance
  - plugins:
      - name: overcommit
      - name: drf
        enablePreemptable: false
      - name: predicates
      - name: proportion
      - name: nodeorder
      - name: binpack
