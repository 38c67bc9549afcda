core_sources += files(
  'indexes.c',
  'json_fields.c',
  'json_printer.c',
  'json_read.c',
  'json_write.c',
  'message.c',
  'selection.c',
  'workload_index.c',
)
