#include "cuda/runtime/context.h"

#include <cuda.h>

#include <map>
#include <mutex>
#include <string>

#include "core/engine.h"
#include "cuda/runtime/driver.h"
#include "cuda/runtime/resources.h"

namespace tonemap::cuda {
namespace {

// The runtime API cannot switch contexts, nor look at a device without starting one.
struct Driver {
  static const Driver& get() {
    static const Driver kDriver;
    return kDriver;
  }

  DriverFunction<unsigned> start{"cuInit"};
  DriverFunction<ContextHandle*> get_current{"cuCtxGetCurrent"};
  DriverFunction<int*> get_current_device{"cuCtxGetDevice"};
  DriverFunction<ContextHandle*, int> retain_primary{"cuDevicePrimaryCtxRetain"};
  DriverFunction<ContextHandle> push{"cuCtxPushCurrent_v2"};
  DriverFunction<ContextHandle*> pop{"cuCtxPopCurrent_v2"};
  DriverFunction<void*, CUpointer_attribute, const void*> get_pointer_attribute{"cuPointerGetAttribute"};
};

}  // namespace

ContextHandle current_context() {
  // Creating a stream makes the runtime bind a context to this thread.
  const Stream stream = make_stream();
  ContextHandle context = nullptr;
  if (!Driver::get().get_current(&context)) throw DeviceError("CUDA could not find its current context");
  return context;
}

// A primary context is retained once and never released, as the CUDA runtime does.
ContextHandle primary_context(int device) {
  static std::mutex mutex;
  static std::map<int, ContextHandle> retained;
  const std::scoped_lock lock(mutex);
  ContextHandle& context = retained[device];
  if (context != nullptr) return context;
  if (!Driver::get().start(0)) {
    throw DeviceError(
        "CUDA cannot start: there is no NVIDIA driver or GPU, or this process was forked after using CUDA");
  }
  if (!Driver::get().retain_primary(&context, device)) {
    throw DeviceError("There is no CUDA device " + std::to_string(device) + ", or it cannot be opened");
  }
  return context;
}

ContextHandle context_on(int device) {
  ContextHandle context = nullptr;
  int current_device = -1;
  const bool is_current = Driver::get().get_current_device(&current_device) && current_device == device &&
                          Driver::get().get_current(&context);
  return is_current ? context : primary_context(device);
}

std::optional<int> device_holding(const void* address) {
  int device = 0;
  if (!Driver::get().get_pointer_attribute(&device, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address)) return std::nullopt;
  return device;
}

ContextScope::ContextScope(ContextHandle context) noexcept : is_pushed_(Driver::get().push(context)) {}

ContextScope::~ContextScope() {
  if (is_pushed_) static_cast<void>(Driver::get().pop(nullptr));
}

void ContextScope::check() const {
  if (!is_pushed_) throw DeviceError("CUDA could not make its context current");
}

}  // namespace tonemap::cuda
