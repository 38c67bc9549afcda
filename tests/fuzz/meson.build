fuzz_names = ['quantity', 'codec', 'snapshot']
fuzz_sources = []
foreach name : fuzz_names
  fuzz_sources += files(name + '.c')
  if get_option('fuzzers')
    executable('fuzz-' + name, 'entry.c', name + '.c', dependencies: core,
      c_args: '-DFUZZ_TARGET=fuzz_' + name, link_args: '-fsanitize=fuzzer')
  endif
endforeach
