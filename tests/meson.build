test_deps = [element_dep]
foreach name : ['gtest', 'gstreamer-check-1.0', 'gstreamer-app-1.0', 'gstreamer-controller-1.0']
  test_deps += dependency(name, required: get_option('tests'), include_type: 'system')
  if not test_deps[-1].found()
    subdir_done()
  endif
endforeach

# Tests spend more time being compiled than being run, and it is the product that AddressSanitizer is for.
quick_build = ['optimization=1']
# -Og compiles as quickly as -O0, and inlines the accessors that loops over pixels call.
quickest_build = ['optimization=g']
unchecked = get_option('b_sanitize') == 'address,undefined' ? ['-fno-sanitize=all', '-DTONEMAP_CHECKS_LEAKS'] : []

support_sources = files(
  'reference/sensor/cleaning.cpp', 'reference/sensor/denoiser.cpp', 'reference/sensor/repairer.cpp',
  'reference/color.cpp', 'reference/curves.cpp', 'reference/dolby.cpp', 'reference/filters.cpp',
  'reference/geometry/framing.cpp', 'reference/geometry/lens.cpp', 'reference/profile.cpp',
  'reference/options.cpp', 'reference/samples.cpp', 'reference/geometry/scaling.cpp', 'reference/sensor/sensor.cpp', 'reference/tonemapper.cpp',
  'support/buffers.cpp', 'support/element/bus.cpp', 'support/direct.cpp', 'support/machine.cpp', 'support/element/mischief.cpp', 'support/element/pipeline.cpp',
  'support/element/rig.cpp', 'support/rpu_writer.cpp', 'support/scenes.cpp', 'support/video.cpp',
)
test_sources = files(
  'main.cpp', 'support/backends.cpp', 'support/faults.cpp', 'support/measures.cpp', 'support/appearance.cpp',
  'support/camera/mock_camera.cpp', 'element/camera_buffers_test.cpp', 'element/v4l2_test.cpp', 'engine/sensors/estimates_test.cpp', 'engine/sensors/recovery_test.cpp',
  'unit/curves_test.cpp', 'unit/primitives_test.cpp', 'unit/stream_choice_test.cpp', 'unit/transfer_table_test.cpp',
  'engine/accuracy_test.cpp', 'engine/sensors/camera_test.cpp', 'element/camera_log_test.cpp', 'element/color_table_test.cpp', 'element/input_test.cpp', 'element/neighbours_test.cpp', 'engine/picture_test.cpp',
  'engine/sensors/bayer_test.cpp', 'engine/sensors/cleaning_test.cpp', 'engine/sensors/sensor_test.cpp', 'element/raw_test.cpp',
  'engine/hdr_output_test.cpp', 'element/hdr_caps_test.cpp', 'engine/criteria_test.cpp', 'engine/signal_test.cpp', 'engine/steadiness_test.cpp',
  'engine/random_test.cpp', 'element/stats_test.cpp', 'engine/video_test.cpp',
  'element/continuity_test.cpp', 'engine/callers_test.cpp', 'engine/geometry_test.cpp',
  'element/geometry_test.cpp', 'engine/paths_test.cpp', 'engine/table_shading_test.cpp', 'unit/settings_test.cpp',
  'library/batch_test.cpp', 'library/c_interface_test.cpp', 'element/defaults_test.cpp', 'engine/fields_test.cpp', 'engine/lens_test.cpp', 'element/interface_test.cpp', 'element/programs_test.cpp',
  'element/fault_test.cpp', 'element/lifetime_test.cpp', 'element/negotiation_test.cpp', 'element/properties_test.cpp',
)
# Calls that support/faults.cpp and support/cuda_faults.cpp can make fail.
wrapped = ['_Znwm', '_Znam', '_ZnwmSt11align_val_t']

if has_cuda
  support_sources += files('support/gpu/clips.cpp', 'support/gpu/device.cpp')
  test_sources += files('support/gpu/cuda_faults.cpp', 'element/gpu/cuda_memory_test.cpp', 'element/gpu/cuda_race_test.cpp', 'element/gpu/nvdec_test.cpp',
                        'element/gpu/deepstream_test.cpp', 'element/gpu/nvmm_test.cpp')
  test_sources += nvcc_objects.process('unit/primitives_on_device.cu')
  foreach line : fs.read('support/gpu/cuda_faults.cpp').split('\n')
    if line.startswith('WRAP(')
      wrapped += line.split(', ')[1]
    endif
  endforeach
endif
if get_option('dolby_vision')
  test_sources += files('element/dolby_test.cpp')
endif
if openexr_dep.found()
  test_sources += files('element/exr_test.cpp')
endif
wrap_args = []
foreach symbol : wrapped
  wrap_args += '-Wl,--wrap=' + symbol
endforeach

support_dep = declare_dependency(
  link_with: static_library('support', support_sources, dependencies: test_deps,
                            cpp_args: unchecked, override_options: quick_build),
  dependencies: test_deps,
)
tests = executable('tonemap-tests', test_sources, c_interface, dependencies: support_dep, link_args: wrap_args,
                   cpp_args: unchecked, override_options: quickest_build)

# Preloaded into gst-launch-1.0, which has no sanitizer.
mock_v4l2 = shared_module('mock-v4l2', 'support/camera/mock_v4l2.cpp', include_directories: root_include,
                          override_options: quick_build + ['b_sanitize=none'])

subdir('mock-deepstream')

# The same tests of threads alone, which are quicker to build for ThreadSanitizer.
executable('tonemap-thread-tests', 'main.cpp', 'support/backends.cpp', 'element/lifetime_test.cpp',
           'engine/callers_test.cpp', 'support/measures.cpp', dependencies: support_dep, build_by_default: false,
           override_options: quickest_build)

test_env = environment({
  'GST_PLUGIN_PATH': meson.project_build_root() / 'gst',
  'TONEMAP_BUILD_DIR': meson.project_build_root(),
  'TONEMAP_SOURCE_DIR': meson.project_source_root(),
})
meson.add_devenv({'TONEMAP_BUILD_DIR': meson.project_build_root(), 'TONEMAP_SOURCE_DIR': meson.project_source_root(),
                  'TONEMAP_HAS_CUDA': has_cuda.to_int().to_string()})
test('tonemap', tests, env: test_env, depends: [plugin, mock_v4l2, mock_nvmm_pool], timeout: 1800)

executable('tonemap-soak', 'soak.cpp', dependencies: support_dep, override_options: quick_build)
subdir('bench')
if get_option('fuzzers')
  subdir('fuzz')
endif
