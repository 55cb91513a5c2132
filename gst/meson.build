element_sources = files(
  'caps/negotiation.cpp', 'caps/output_choice.cpp', 'caps/output_size.cpp', 'caps/video_caps.cpp',
  'dolby/dolby_meta.cpp',
  'element/backend.cpp', 'element/bayer_parser.cpp', 'element/debug_text.cpp', 'element/downstream.cpp',
  'element/element.cpp', 'element/negotiator.cpp', 'element/reporter.cpp', 'element/transformer.cpp',
  'element/upstream.cpp',
  'memory/allocation.cpp', 'memory/mapped_frame.cpp', 'memory/row_stride.cpp',
  'metas/overlays.cpp', 'metas/placed_metas.cpp', 'metas/reframer.cpp',
  'nvmm/nvmm_caps.cpp', 'nvmm/nvmm_frame.cpp', 'nvmm/nvmm_pool.cpp',
  'properties/presets.cpp', 'properties/properties.cpp', 'properties/property_store.cpp',
  'runner/host_runner.cpp', 'messages.cpp', 'register.cpp',
)
if get_option('dolby_vision')
  element_sources += files('dolby/rpu_element.cpp')
endif
element_deps = gstreamer_deps + [mapper_dep, dependency('dl')]
feature_args = ['-DTONEMAP_HAS_CUDA=@0@'.format(has_cuda.to_int()),
                '-DTONEMAP_HAS_OPENEXR=@0@'.format(openexr_dep.found().to_int())]

if has_cuda
  element_sources += files('memory/cuda_interop.cpp', 'runner/cuda_runner.cpp', 'memory/pinned_allocator.cpp')
  element_deps += gstreamer_cuda_dep
  feature_args += '-DGST_USE_UNSTABLE_API'
else
  element_sources += files('memory/no_gpu.cpp')
endif
if openexr_dep.found()
  element_sources += files('exr/exr_decoder.cpp', 'exr/exr_extent.cpp', 'exr/exr_image.cpp', 'exr/exr_layers.cpp')
  element_deps += openexr_dep
endif

element_lib = static_library('tonemap-elements', element_sources, cpp_args: feature_args, dependencies: element_deps,
                             gnu_symbol_visibility: 'inlineshidden')
element_dep = declare_dependency(link_with: element_lib, compile_args: feature_args, dependencies: element_deps)

plugin_dir = get_option('plugin_dir') == '' ? get_option('libdir') / 'gstreamer-1.0' : get_option('plugin_dir')

plugin = shared_library(
  'gstcudatonemap', 'plugin.cpp',
  cpp_args: ['-DPACKAGE="@0@"'.format(meson.project_name())],
  dependencies: [element_dep, loadable_dep],
  gnu_symbol_visibility: 'inlineshidden',
  install: true,
  install_dir: plugin_dir,
)
meson.add_install_script('after-install.sh', get_option('prefix') / plugin_dir,
                         gstreamer_deps[0].get_variable(pkgconfig: 'pluginsdir'))
meson.add_devenv({'GST_PLUGIN_PATH': meson.current_build_dir()})
