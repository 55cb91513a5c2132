python = import('python').find_installation(get_option('python'), pure: false)
nanobind_root = fs.parent(run_command(python, '-m', 'nanobind', '--include_dir', check: true).stdout().strip())
# The domain keeps this module's translation of exceptions away from other modules that use nanobind.
nanobind_dep = declare_dependency(
  compile_args: ['-isystem' + nanobind_root / 'include', '-isystem' + nanobind_root / 'ext/robin_map/include',
                 '-isystem' + nanobind_root / 'src', '-DNB_DOMAIN=cudatonemap', '-DNB_COMPACT_ASSERTIONS', '-fno-strict-aliasing'],
  dependencies: python.dependency(include_type: 'system'),
)
# Beside the plugin, the package is built only to be tested. pip installs it.
installs_package = not has_plugin

python.extension_module(
  '_native',
  files('../native/array.cpp', '../native/batch.cpp', '../native/call.cpp', '../native/device_image.cpp',
        '../native/module.cpp', '../native/planes.cpp', '../native/tone_mapper.cpp'),
  link_with: static_library('nanobind', nanobind_root / 'src/nb_combined.cpp', dependencies: nanobind_dep,
                            gnu_symbol_visibility: 'hidden', override_options: ['unity=off', 'warning_level=0', 'optimization=2']),
  dependencies: [mapper_dep, loadable_dep, nanobind_dep],
  override_options: 'optimization=2',
  install: installs_package,
  subdir: 'cudatonemap',
)

foreach name : ['__init__.py', '__main__.py', '_batch.py', '_frames.py', '_host_arrays.py', '_mapper.py', '_native.pyi',
                '_properties.py', '_pyav.py', '_pyav_output.py', '_settings.py', '_streams.py', 'py.typed']
  if installs_package
    python.install_sources(name, subdir: 'cudatonemap')
  else
    fs.copyfile(name)
  endif
endforeach
subdir('_cli')
meson.add_devenv({'PYTHONPATH': fs.parent(meson.current_build_dir())}, method: 'prepend')
