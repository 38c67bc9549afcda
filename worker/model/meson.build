core_sources += files(
  'cells.c',
  'holds.c',
  'labels.c',
  'model.c',
  'quota.c',
  'requests.c',
  'trees.c',
  'usage.c',
  'validate.c',
)
