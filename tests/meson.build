test_deps = [element_dep]
foreach name : ['gtest', 'gstreamer-check-1.0', 'gstreamer-app-1.0', 'gstreamer-controller-1.0']
  test_deps += dependency(name, required: get_option('tests'), include_type: 'system')
  if not test_deps[-1].found()
    subdir_done()
  endif
endforeach

# Tests spend more time being compiled than being run.
quick_build = ['optimization=1']

support_sources = files(
  'reference/color.cpp', 'reference/curves.cpp', 'reference/filters.cpp', 'reference/look.cpp',
  'reference/options.cpp', 'reference/samples.cpp', 'reference/tonemapper.cpp',
  'support/bus.cpp', 'support/machine.cpp', 'support/pipeline.cpp', 'support/rig.cpp', 'support/scenes.cpp',
  'support/video.cpp',
)
test_sources = files(
  'main.cpp', 'support/backends.cpp', 'support/measures.cpp',
  'engine/accuracy_test.cpp',
)
if has_cuda
  support_sources += files('support/device.cpp')
endif

support_dep = declare_dependency(
  link_with: static_library('support', support_sources, dependencies: test_deps, override_options: quick_build),
  dependencies: test_deps,
)

tests = executable('tonemap-tests', test_sources, dependencies: support_dep, override_options: ['optimization=0'])
test('tonemap', tests, timeout: 900)
