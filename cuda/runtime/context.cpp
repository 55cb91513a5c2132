#include "cuda/runtime/context.h"

#include <dlfcn.h>

#include <stdexcept>

#include "cuda/runtime/resources.h"

namespace tonemap::cuda {
namespace {

// The runtime API cannot switch contexts, and linking the driver would stop the plugin from loading without one.
class Driver {
 public:
  static const Driver& get() {
    static const Driver kDriver;
    return kDriver;
  }

  bool get_current(ContextHandle& context) const { return succeeds(get_current_, &context); }
  bool push(ContextHandle context) const { return succeeds(push_, context); }
  bool pop() const { return succeeds<ContextHandle*>(pop_, nullptr); }

 private:
  template <class Argument>
  using Call = int (*)(Argument);

  template <class Argument>
  static Call<Argument> find(const char* name) {
    // Like the CUDA runtime, this keeps the driver loaded until the process ends.
    void* library = dlopen("libcuda.so.1", RTLD_NOW);
    return reinterpret_cast<Call<Argument>>(library != nullptr ? dlsym(library, name) : nullptr);
  }

  template <class Argument>
  static bool succeeds(Call<Argument> function, Argument argument) {
    return function != nullptr && function(argument) == 0;
  }

  Call<ContextHandle*> get_current_ = find<ContextHandle*>("cuCtxGetCurrent");
  Call<ContextHandle> push_ = find<ContextHandle>("cuCtxPushCurrent_v2");
  Call<ContextHandle*> pop_ = find<ContextHandle*>("cuCtxPopCurrent_v2");
};

}  // namespace

ContextHandle current_context() {
  // Creating a stream makes the runtime bind a context to this thread.
  const Stream stream = make_stream();
  ContextHandle context = nullptr;
  if (!Driver::get().get_current(context)) throw std::runtime_error("CUDA could not find its current context");
  return context;
}

ContextScope::ContextScope(ContextHandle context) noexcept : is_pushed_(Driver::get().push(context)) {}

ContextScope::~ContextScope() {
  if (is_pushed_) static_cast<void>(Driver::get().pop());
}

void ContextScope::check() const {
  if (!is_pushed_) throw std::runtime_error("CUDA could not make its context current");
}

}  // namespace tonemap::cuda
