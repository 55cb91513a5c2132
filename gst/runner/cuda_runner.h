#pragma once

#include <memory>

#include "gst/memory/cuda_interop.h"
#include "gst/memory/gpu.h"
#include "gst/runner/runner.h"

namespace tonemap::gst {

std::unique_ptr<Runner> make_cuda_runner(CudaContext context, int device_id, CudaUsers users);

}  // namespace tonemap::gst
