core_lib = static_library(
  'tonemap-core',
  'engine.cpp', 'format/hevc.cpp', 'format/colorimetry.cpp', 'format/picture.cpp', 'format/pixel_format.cpp',
  'format/rpu.cpp', 'framing.cpp',
  'pixel/color_table.cpp', 'pixel/cube_parser.cpp',
  'plan/analysis_plan.cpp', 'plan/cleaner.cpp', 'plan/dolby_plan.cpp', 'plan/output_plan.cpp', 'plan/planner.cpp', 'plan/render_plan.cpp',
  'plan/routing.cpp', 'plan/sensor_plan.cpp', 'plan/step_plan.cpp',
  'post/convolution.cpp', 'post/placing.cpp',
  'support/thread_pool.cpp',
  include_directories: root_include,
  gnu_symbol_visibility: 'inlineshidden',
)
core_dep = declare_dependency(link_with: core_lib, include_directories: root_include,
                              dependencies: dependency('threads'))
