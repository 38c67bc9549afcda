unit_suites += {'service': unit_support + files(
  'addresses_test.c',
  'blob_test.c',
  'holds_test.c',
  'metrics_test.c',
  'news_test.c',
  'overlay_test.c',
  'rendezvous_test.c',
)}
