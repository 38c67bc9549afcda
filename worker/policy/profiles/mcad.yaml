apiVersion: berth/v1
kind: Policy
dialect: mcad
actions:
  - dispatch
tiers:
  - plugins:
      - name: priority
      - name: age
