core_sources += files(
  'json_fields.c',
  'json_printer.c',
  'json_read.c',
  'json_write.c',
  'message.c',
  'workload_index.c',
)
