#pragma once

#include <memory>

#include "gst/element/runner.h"
#include "gst/memory/cuda_interop.h"

namespace tonemap::gst {

std::unique_ptr<Runner> make_cuda_runner(CudaContext context, const StreamConfig& config);

}  // namespace tonemap::gst
