mapper_deps = has_cuda ? [cpu_dep, cuda_dep] : [cpu_dep]
mapper_lib = static_library(
  'tonemap-mapper',
  'c_interface.cpp', 'color_names.cpp', has_cuda ? 'devices.cpp' : 'no_devices.cpp', 'dolby_track.cpp', 'engine_holder.cpp',
  'format_names.cpp', 'formats.cpp', 'image.cpp', 'mapper.cpp', 'options.cpp', 'statistics.cpp',
  cpp_args: '-DTONEMAP_VERSION="@0@"'.format(meson.project_version()),
  dependencies: mapper_deps,
  gnu_symbol_visibility: 'inlineshidden',
  build_by_default: false,
)
mapper_dep = declare_dependency(link_with: mapper_lib, dependencies: mapper_deps)

if get_option('library')
  c_library = shared_library(
    'cudatonemap',
    link_whole: mapper_lib,
    dependencies: mapper_deps,
    link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
    link_depends: 'exports.map',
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
