#pragma once

#include <memory>

#include "core/engine.h"

namespace tonemap::cuda {

// Why this build cannot run on the current context's device or driver. Null if it can.
const char* why_unusable();

// An engine on the current CUDA context, which must also be current for every call and for its destruction.
// The caller orders each job's stream after the previous job's.
std::unique_ptr<Engine> make_engine(const StreamConfig& config);

}  // namespace tonemap::cuda
