# What is left is SSE4, AVX2, AVX-512, NEON and a portable fallback. The scalable sets cannot be members of a struct.
highway_dep = declare_dependency(
  dependencies: dependency('libhwy', version: '>= 1.0.3', include_type: 'system'),
  compile_args: '-DHWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)',
)

# To watch the scope of each vector, AddressSanitizer would keep it in memory, and take three times as long to compile.
sanitizer_args = get_option('b_sanitize') == 'address,undefined' ? ['-fno-sanitize-address-use-after-scope'] : []

# Highway includes each file again for each instruction set, so files can be compiled together only if there is one set.
cpu_options = '-DHWY_COMPILE_ONLY_STATIC' in get_option('cpp_args') ? [] : ['unity=off']
# At -Og, vector operations stay function calls.
if get_option('optimization') == 'g'
  cpu_options += 'optimization=1'
endif

cpu_lib = static_library(
  'tonemap-cpu',
  'clean/clean.cpp', 'engine.cpp', 'analysis/equalize.cpp', 'render/convolution.cpp', 'analysis/measure.cpp', 'render/place.cpp', 'analysis/probes.cpp', 'render/remap.cpp', 'render/scale.cpp',
  'render/resample.cpp', 'render/warp.cpp', 'batch.cpp',
  'render/fine_tables.cpp', 'render/scale_taps.cpp', 'analysis/sensor_samples.cpp', 'render/table_remap.cpp', 'tables.cpp',
  cpp_args: ['-fno-math-errno', '-fno-trapping-math'] + sanitizer_args,
  override_options: cpu_options,
  dependencies: [core_dep, highway_dep],
  gnu_symbol_visibility: 'inlineshidden',
)
cpu_dep = declare_dependency(link_with: cpu_lib, dependencies: [core_dep, highway_dep])
