unit_suites += {'reading': unit_support + fuzz_sources + files(
  'document_test.c',
  'limits_test.c',
  'memory_test.c',
  'queues_test.c',
  'reader_test.c',
  'units_test.c',
  'wire_test.c',
  'workloads_test.c',
)}
