project(
  'gst-cuda-tonemap', 'cpp',
  version: '1.3.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  # Most of a file's time to compile goes on the same headers, so files are compiled together.
  default_options: ['cpp_std=c++20', 'buildtype=release', 'warning_level=2', 'unity=on', 'unity_size=32'],
)

cpp = meson.get_compiler('cpp')
fs = import('fs')
root_include = include_directories('.')
# GCC 12 sees overlapping copies in std::string where there are none.
add_project_arguments(cpp.get_supported_arguments('-Wno-missing-field-initializers', '-Wno-restrict'), language: 'cpp')

dolby_arg = '-DTONEMAP_HAS_DOLBY=@0@'.format(get_option('dolby_vision').to_int())
add_project_arguments(dolby_arg, '-DTONEMAP_VERSION="@0@"'.format(meson.project_version()), language: 'cpp')

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
has_cuda = nvcc.found()
has_plugin = get_option('plugin')
if has_plugin
  gstreamer_deps = []
  foreach name : ['gstreamer-1.0', 'gstreamer-base-1.0', 'gstreamer-video-1.0']
    gstreamer_deps += dependency(name, version: '>= 1.22', include_type: 'system')
  endforeach
  openexr_dep = dependency('OpenEXR', version: '>= 3.1.4', required: get_option('openexr'), include_type: 'system')
  gstreamer_cuda_dep = dependency('gstreamer-cuda-1.0', required: get_option('cuda'), include_type: 'system')
  has_cuda = has_cuda and gstreamer_cuda_dep.found()
endif
if has_cuda
  choice = run_command('scripts/choose-architectures.sh', nvcc.full_path(), get_option('gpu_architectures'), check: false)
  gpu_architectures = choice.stdout().split()
  has_cuda = choice.returncode() == 0
  if not has_cuda and get_option('cuda').enabled()
    error(choice.stderr().strip())
  elif not has_cuda
    warning(choice.stderr().strip(), 'This build uses the CPU.')
  endif
endif

subdir('core')
subdir('cpu')
if has_cuda
  subdir('cuda')
endif
subdir('mapper')
subdir('lib')
if get_option('python') != ''
  subdir('python/cudatonemap')
endif
if has_plugin
  subdir('gst')
  if get_option('examples')
    subdir('examples')
  endif
  subdir('tests')
endif

summary({'CUDA engine': has_cuda, 'GStreamer plugin': has_plugin, 'exrfloatdec': has_plugin and openexr_dep.found(),
         'C library': get_option('library'), 'Python package': get_option('python') != '',
         'Dolby Vision': get_option('dolby_vision')},
        bool_yn: true)
