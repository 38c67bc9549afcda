project('berth', 'c',
  version: '0.1.0',
  license: 'Apache-2.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=c17', 'warning_level=2', 'buildtype=release'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DBERTH_VERSION="@0@"'.format(meson.project_version()),
  # A fused multiply-add would round shares differently from one machine to the next.
  '-ffp-contract=off',
  '-fvisibility=hidden',
  '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla', '-Wformat=2',
  '-Wno-missing-field-initializers',
  language: 'c',
)

# NAME becomes NAME.inc, for `static const char text[] = { #include "NAME.inc" };`.
embed = generator(find_program('scripts/embed'),
  arguments: ['@INPUT@'], output: '@PLAINNAME@.inc', capture: true)
embed_table = find_program('scripts/embed-table')

# Debian's NNG comes without a pkg-config file.
nng = cc.find_library('nng', has_headers: 'nng/nng.h')

subdir('proto')
subdir('worker')
subdir('broker')
subdir('cli')

# Linked whole, so that a name which two archives define is an error.
berth = executable('berth', 'cli/main.c', dependencies: cli,
  link_whole: [core_archive, service_archive, cli_archive], install: true)

subdir('cli/reference')
subdir('packaging')
subdir('tests')
