# The nvcc on the path may be a wrapper, so the real one is asked where it lives.
nvcc_settings = run_command(nvcc, '--dryrun', '-E', '-x', 'cu', '/dev/null', check: true).stderr()
toolkit_root = fs.parent(nvcc_settings.split('_HERE_=')[1].split('\n')[0])
# In conda's layout, headers and libraries are only under targets/.
if nvcc_settings.contains('INCLUDES="-I')
  toolkit_root = fs.parent(nvcc_settings.split('INCLUDES="-I')[1].split('"')[0])
endif
toolkit_dep = declare_dependency(
  # Debian's toolkit lives in /usr, which must not be moved ahead of the C++ library's headers.
  compile_args: ['-idirafter', toolkit_root / 'include'],
  dependencies: [
    cpp.find_library('cudart_static', dirs: toolkit_root / 'lib'),
    cpp.find_library('dl'),
    cpp.find_library('rt'),
    dependency('threads'),
  ],
)

architecture_args = []
foreach architecture : gpu_architectures
  # With PTX alone, the driver compiles the kernels when they are first used.
  code = architecture.endswith('-virtual') ? 'compute_@0@' : '[sm_@0@,compute_@0@]'
  architecture_args += ('-gencode=arch=compute_@0@,code=' + code).format(architecture.split('-')[0])
endforeach

# Meson's own CUDA support does not rebuild a kernel when a header changes.
nvcc_objects = generator(
  nvcc,
  output: '@BASENAME@.cu.o',
  depfile: '@BASENAME@.cu.d',
  arguments: [
    '-std=c++20', '-O3', '-use_fast_math', '--expt-relaxed-constexpr', '-Wno-deprecated-gpu-targets',
    '-I' + meson.project_source_root(), dolby_arg,
    '-Xcompiler=-fPIC,-fvisibility=hidden', '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@',
  ] + architecture_args + (get_option('werror') ? ['-Werror=all-warnings'] : []),
)

cuda_lib = static_library(
  'tonemap-cuda',
  'batch.cpp', 'engine.cpp', 'runtime/shared_launches.cpp', 'render/scale/code_layout.cpp',
  'runtime/context.cpp', 'runtime/frame_order.cpp', 'runtime/host_link.cpp', 'runtime/input_keeper.cpp',
  'runtime/resources.cpp', 'runtime/result_pool.cpp', 'render/scale/matrix_layout.cpp', 'render/scale/patch_layout.cpp',
  nvcc_objects.process('render/remap.cu', 'render/scale/scale.cu', 'kernels.cu', 'clean/clean.cu'),
  dependencies: [core_dep, toolkit_dep],
  gnu_symbol_visibility: 'inlineshidden',
)
cuda_dep = declare_dependency(link_with: cuda_lib, dependencies: [core_dep, toolkit_dep])
