bench_sources = files('cpu_engine.cpp', 'frames.cpp', 'main.cpp')
npp_deps = []
if has_cuda
  bench_sources += [files('gpu_batches.cpp', 'gpu_element.cpp', 'gpu_engine.cpp', 'gpu_paths.cpp', 'reel.cpp'), nvcc_objects.process('floor.cu')]
  foreach name : ['nppif', 'nppicc']
    npp_deps += cpp.find_library(name, dirs: toolkit_root / 'lib', required: false, has_headers: 'nppi.h',
                                 header_dependencies: toolkit_dep)
  endforeach
endif

has_npp = has_cuda and npp_deps[0].found() and npp_deps[1].found()
executable('tonemap-bench', bench_sources, dependencies: [support_dep, npp_deps],
           cpp_args: '-DTONEMAP_HAS_NPP=@0@'.format(has_npp.to_int()), override_options: quick_build)
