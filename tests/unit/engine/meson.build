unit_suites += {'engine': unit_support + files(
  'api_test.c',
  'cluster.c',
  'division_test.c',
  'holds_test.c',
  'pod_holds_test.c',
  'policy_api_test.c',
  'preemption_test.c',
  'quota_test.c',
  'units_api_test.c',
  'validation_test.c',
)}
