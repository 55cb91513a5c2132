// Lets any thread work in the CUDA context that an engine was made in.
#pragma once

#include <optional>

namespace tonemap::cuda {

// A CUcontext. Whoever made the context keeps it alive.
using ContextHandle = void*;

// The calling thread's current context. If it has none, this starts the primary context of its device.
ContextHandle current_context();

// The context that the CUDA runtime, and so most libraries, use on a device. It is not made current.
ContextHandle primary_context(int device);

// The calling thread's current context if that is on this device, and otherwise the primary one.
ContextHandle context_on(int device);

// The device whose memory this is. Empty for an address that CUDA does not know.
std::optional<int> device_holding(const void* address);

// Makes a context current for as long as this lives. Without that, a runtime call would silently use another context.
class ContextScope {
 public:
  explicit ContextScope(ContextHandle context) noexcept;
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope();

  // Throws if the context could not be made current. Destructors skip this check.
  void check() const;

 private:
  bool is_pushed_;
};

}  // namespace tonemap::cuda
