# It has a folder of its own, which a test puts on the library path of gst-launch-1.0.
mock_nvmm_pool = shared_module('nvdsbufferpool', '../support/gpu/mock_nvmm_pool.cpp', include_directories: root_include,
                               dependencies: gstreamer_deps, override_options: quick_build + ['b_sanitize=none'])
