core_lib = static_library(
  'tonemap-core',
  'format/colorimetry.cpp', 'pixel/color_table.cpp', 'pixel/cube_parser.cpp', 'post/convolution.cpp', 'plan/frame_plan.cpp', 'format/picture.cpp',
  'format/pixel_format.cpp', 'plan/routing.cpp', 'support/thread_pool.cpp',
  'plan/sensor_plan.cpp', 'settings_table.cpp',
  include_directories: root_include,
  gnu_symbol_visibility: 'inlineshidden',
)
core_dep = declare_dependency(link_with: core_lib, include_directories: root_include,
                              dependencies: dependency('threads'))
