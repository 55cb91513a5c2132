app_deps = gstreamer_deps + dependency('gstreamer-app-1.0', include_type: 'system')

executable('sunrise', 'sunrise.cpp', include_directories: root_include)
executable('float-frames', 'float_frames.cpp', dependencies: app_deps)
executable('auto-exposure', 'auto_exposure.cpp', dependencies: app_deps)
executable('player', 'player.cpp', dependencies: gstreamer_deps)

if get_option('library')
  add_languages('c', native: false)
  executable('map-frames', 'map_frames.c', dependencies: c_library_dep, override_options: 'c_std=c99')
endif

if has_cuda
  system_libdir = gstreamer_deps[0].get_variable(pkgconfig: 'libdir')
  driver_dep = cpp.find_library('cuda', dirs: [toolkit_root / 'lib/stubs', system_libdir / 'stubs'], required: false)
  if driver_dep.found()
    executable('shared-context', 'shared_context.cpp', cpp_args: '-DGST_USE_UNSTABLE_API',
               dependencies: [app_deps, gstreamer_cuda_dep, toolkit_dep.partial_dependency(compile_args: true), driver_dep])
  endif
endif

gtk_dep = dependency('gtk+-3.0', required: get_option('viewer'), include_type: 'system')
if gtk_dep.found()
  executable('tonemap-viewer', 'viewer/controls.cpp', 'viewer/main.cpp', 'viewer/readouts.cpp',
             include_directories: root_include, dependencies: [gstreamer_deps, gtk_dep])
endif
