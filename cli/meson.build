cli_sources = files(
  'command.c',
  'decisions.c',
  'help.c',
  'inputs.c',
  'main.c',
  'output.c',
  'policy_show.c',
  'schedule.c',
  'table.c',
)
