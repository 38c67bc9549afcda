unit_values = {
  'berth': get_option('prefix') / get_option('bindir') / 'berth',
  'common': import('fs').read('common.ini').strip(),
}
foreach unit : ['berth', 'berth-bridge@', 'berth-broker', 'berth-worker']
  configure_file(input: unit + '.service.in', output: unit + '.service',
    configuration: unit_values, install_dir: get_option('unit_dir'))
endforeach

install_data('sysusers.conf', rename: 'berth.conf', install_dir: 'lib/sysusers.d')

# Not into /etc, where installing again would overwrite what was edited.
install_data('bridge-example.env', 'broker.env', 'up.env', 'worker.env',
  install_dir: shared / 'etc')
