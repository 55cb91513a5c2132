#pragma once

#include <memory>

#include "gst/cuda_interop.h"
#include "gst/runner.h"

namespace tonemap::gst {

std::unique_ptr<Runner> make_cuda_runner(CudaContext context, const StreamConfig& config);

}  // namespace tonemap::gst
