# What is installed besides the build's own products. scripts/demo finds the examples as it does in
# the source tree, so both keep their places under share/berth.
shared = get_option('datadir') / 'berth'
manual = get_option('datadir') / 'doc/berth'

install_data('../scripts/demo', install_dir: shared / 'scripts')
foreach folder : ['clusters', 'kai', 'live', 'mcad', 'simulate', 'story', 'volcano']
  install_subdir('../examples' / folder, install_dir: shared / 'examples')
endforeach
foreach client : ['kubernetes', 'python', 'typescript']
  # Without what scripts/build-examples and the tests leave there.
  install_subdir('../examples' / client, install_dir: shared / 'examples',
    exclude_directories: ['.venv', '__pycache__', 'berth', 'dist', 'generated', 'node_modules'])
endforeach
foreach file : ['decide.c', 'fits.c', 'mcad-preemption.yaml', 'preempt.c', 'turns.c']
  install_data('../examples' / file, install_dir: shared / 'examples')
endforeach

install_data('../deploy/alerts.yml', '../deploy/dashboard.json', install_dir: shared / 'deploy')

install_data('../README.md', install_dir: manual)
install_subdir('../docs', install_dir: manual)
# For the manual's links, which are relative to the top of the sources.
foreach folder : ['examples', 'proto']
  install_symlink(folder, install_dir: manual, pointing_to: '../../berth' / folder)
endforeach

subdir('systemd')
