// Buffer pools for the two pads.
#pragma once

#include "gst/memory/gpu.h"

namespace tonemap::gst {

// In both functions, `gpu` is null if the element has no GPU open, and `pins` asks for pinned system memory.

// Answers upstream's allocation query.
void propose_pool(GstQuery* query, const Gpu* gpu, bool pins);

// Makes the first pool of downstream's answer one that fits, and configures it. NVMM surfaces are made on the GPU with
// `device_id`.
void decide_pool(GstQuery* query, const Gpu* gpu, bool pins, int device_id);

}  // namespace tonemap::gst
