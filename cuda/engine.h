#pragma once

#include <memory>

#include "core/engine.h"

namespace tonemap::cuda {

// Why this build cannot run on the current context's device or driver. Null if it can.
const char* why_unusable();

// Makes an engine in the calling thread's current CUDA context, or else in the primary one. The context must outlive
// it.
std::unique_ptr<Engine> make_engine(const StreamConfig& config);

// A batch for the engines of that same context.
std::unique_ptr<Batch> make_batch();

}  // namespace tonemap::cuda
