data_dir = get_option('prefix') / get_option('datadir')

write_reference = executable('write-reference',
  'bash.c', 'fish.c', 'main.c', 'man.c', 'markdown.c', 'markup.c', 'offer.c', 'zsh.c',
  embed.process('completion.bash'),
  c_args: '-DDATA_DIR="@0@"'.format(data_dir), dependencies: cli)

# A folder, because only the program knows which commands there are.
custom_target('manual pages', output: 'man1', command: [write_reference, 'man', '@OUTPUT@'],
  install: true, install_dir: get_option('mandir'))

foreach shell, place : {
  'bash': ['bash-completion/completions', 'berth'],
  'zsh': ['zsh/site-functions', '_berth'],
  'fish': ['fish/vendor_completions.d', 'berth.fish'],
}
  custom_target(shell + ' completion', output: place[1], command: [write_reference, shell],
    capture: true, install: true, install_dir: get_option('datadir') / place[0])
endforeach

commands_page = custom_target('commands.md', output: 'commands.md',
  command: [write_reference, 'markdown'], capture: true, build_by_default: true)
run_target('renew-commands', command: ['cp', commands_page, meson.project_source_root() / 'docs'])
