core_lib = static_library(
  'tonemap-core',
  'color.cpp', 'color_table.cpp', 'cube_parser.cpp', 'filter.cpp', 'frame_plan.cpp', 'picture.cpp',
  'pixel_format.cpp', 'routing.cpp', 'thread_pool.cpp',
  include_directories: root_include,
  gnu_symbol_visibility: 'inlineshidden',
)
core_dep = declare_dependency(link_with: core_lib, include_directories: root_include,
                              dependencies: dependency('threads'))
