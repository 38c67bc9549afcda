# For --config: MCAD's global switch, which is off by default.
apiVersion: berth/v1
kind: Policy
dialect: mcad
actions:
  - {name: dispatch, arguments: {preemption: true}}
