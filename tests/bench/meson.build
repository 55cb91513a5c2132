bench_sources = files('cpu_engine.cpp', 'frames.cpp', 'main.cpp')
npp_dep = dependency('', required: false)
if has_cuda
  bench_sources += [files('gpu_element.cpp', 'gpu_engine.cpp'), nvcc_objects.process('floor.cu')]
  npp_dep = cpp.find_library('nppif', dirs: toolkit_root / 'lib', required: false,
                             has_headers: 'nppi_filtering_functions.h', header_dependencies: toolkit_dep)
endif

executable('tonemap-bench', bench_sources, dependencies: [support_dep, npp_dep],
           cpp_args: '-DTONEMAP_HAS_NPP=@0@'.format(npp_dep.found().to_int()), override_options: quick_build)
