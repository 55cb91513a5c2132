#pragma once

#include <memory>

#include "gst/element/runner.h"
#include "gst/memory/cuda_interop.h"
#include "gst/memory/gpu.h"

namespace tonemap::gst {

std::unique_ptr<Runner> make_cuda_runner(CudaContext context, int device_id, CudaUsers users,
                                         const StreamConfig& config);

}  // namespace tonemap::gst
