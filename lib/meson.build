c_interface = files('c_interface.cpp', 'statistics.cpp', 'tags.cpp')
if get_option('library')
  c_library = shared_library(
    'cudatonemap', c_interface,
    dependencies: [mapper_dep, loadable_dep],
    link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
    link_depends: 'exports.map',
    gnu_symbol_visibility: 'inlineshidden',
    version: meson.project_version(),
    soversion: '1',
    install: true,
  )
  install_headers('cudatonemap.h')
  import('pkgconfig').generate(
    name: 'cudatonemap',
    description: 'Tone maps, scales and cleans video frames, on CUDA or the CPU',
    libraries: ['-L${libdir}', '-lcudatonemap'],
  )
  c_library_dep = declare_dependency(link_with: c_library, include_directories: '.')
endif
