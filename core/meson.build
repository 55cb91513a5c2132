core_lib = static_library(
  'tonemap-core',
  'base/thread_pool.cpp', 'clean/cleaner.cpp', 'engine.cpp', 'format/camera_log.cpp',
  'format/colorimetry.cpp', 'format/hevc.cpp',
  'format/picture.cpp', 'format/pixel_format.cpp', 'format/rpu.cpp', 'format/transfer.cpp', 'lut/color_table.cpp',
  'lut/cube_parser.cpp', 'pixel/dolby_plan.cpp', 'plan/analysis_plan.cpp', 'plan/field_plan.cpp',
  'plan/output_plan.cpp', 'plan/planner.cpp', 'plan/render_plan.cpp', 'plan/step_plan.cpp', 'plan/stream.cpp',
  'post/code_resampling.cpp', 'post/convolution.cpp', 'post/filter_plan.cpp', 'post/placing.cpp',
  'post/warp.cpp', 'sensor/sensor_plan.cpp', 'settings/framing.cpp', 'settings/lens.cpp',
  include_directories: root_include,
  gnu_symbol_visibility: 'inlineshidden',
)
core_dep = declare_dependency(link_with: core_lib, include_directories: root_include,
                              dependencies: dependency('threads'))
