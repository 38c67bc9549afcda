subdir('bench/bare')
subdir('fuzz')
if get_option('tests')
  subdir('tools')
  subdir('unit')
endif
