# Programs that pytest runs.
executable('both-ways', 'both_ways.c', dependencies: core)
executable('read-both-ways', 'read_both_ways.c', dependencies: core)

# Its own arena.c is linked in place of the archive's, and so is a static libyaml.
starved_calls = []
foreach name : ['malloc', 'calloc', 'realloc', 'strdup', 'posix_memalign', 'free']
  starved_calls += '-Wl,--wrap=' + name
endforeach
executable('starve', 'starve.c', '../../worker/base/arena.c',
  c_args: '-DARENA_UNPOOLED=1', link_args: starved_calls, link_with: api_archive,
  dependencies: [cc.find_library('yaml', static: true), core, nng])
