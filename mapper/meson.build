engine_deps = has_cuda ? [cpu_dep, cuda_dep] : [cpu_dep]
mapper_lib = static_library(
  'tonemap-mapper',
  'advice.cpp', 'batch.cpp', has_cuda ? 'devices.cpp' : 'no_devices.cpp', 'dolby_track.cpp', 'engine_holder.cpp', 'image.cpp',
  'kept_frame.cpp', 'mapper.cpp', 'shared_mapper.cpp',
  'formats/color_names.cpp', 'formats/format_names.cpp', 'formats/light_levels.cpp', 'formats/reading.cpp',
  'options/lists.cpp', 'options/presets.cpp', 'options/table.cpp', 'options/text.cpp', 'process/forks.cpp',
  dependencies: engine_deps,
  gnu_symbol_visibility: 'inlineshidden',
)
mapper_dep = declare_dependency(link_with: mapper_lib, dependencies: engine_deps)

# For each shared object that other programs load.
loadable_dep = declare_dependency(
  link_whole: static_library('tonemap-unwinding', 'process/unwinding.cpp', include_directories: root_include,
                             cpp_args: ['-fno-exceptions', '-fasynchronous-unwind-tables'],
                             gnu_symbol_visibility: 'hidden'),
  # The static CUDA runtime must not meet another copy in the application, so nothing of an archive is exported.
  link_args: ['-Wl,--wrap=_Unwind_Resume,--wrap=__gxx_personality_v0', '-Wl,--exclude-libs,ALL'],
  dependencies: dependency('dl'),
)
