# berth's own profile, without keeping room for gangs that have waited long.
apiVersion: berth/v1
kind: Policy
dialect: berth
actions: [start]
