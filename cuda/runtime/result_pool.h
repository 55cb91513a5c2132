// Device memory for results that are handed to other libraries, which may use them on any stream.
#pragma once

#include <memory>

#include "cuda/runtime/context.h"

namespace tonemap::cuda {

// The memory may be used in the order of `stream`. Neither this call nor the release makes the host wait. After its
// release, on any thread, the memory is reused only once all work that was then queued in the context has finished.
std::shared_ptr<void> allocate_result(ContextHandle context, std::size_t bytes, void* stream);

}  // namespace tonemap::cuda
