apiVersion: berth/v1
kind: Policy
dialect: godel
actions:
  - place
tiers:
  - plugins:
      - name: DefaultUnitQueueSort
      - name: gang
      - name: predicates
      - name: nodeorder
