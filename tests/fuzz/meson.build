fuzz_names = ['quantity', 'codec', 'snapshot', 'manifest']
fuzz_sources = []
foreach name : fuzz_names
  fuzz_sources += files(name + '.c')
  if get_option('fuzzers')
    executable('fuzz-' + name, 'entry.c', name + '.c', dependencies: core,
      c_args: '-DFUZZ_TARGET=fuzz_' + name, link_args: '-fsanitize=fuzzer')
  endif
endforeach

# For the unit tests, which replay what is kept in inputs/.
fuzz_inputs = configuration_data()
fuzz_inputs.set_quoted('FUZZ_INPUTS', meson.current_source_dir() / 'inputs')
configure_file(output: 'fuzz_inputs.h', configuration: fuzz_inputs)
fuzz_includes = include_directories('.')
