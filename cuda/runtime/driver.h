// Calls into the CUDA driver. Linking it would stop the plugin and the library from loading without one.
#pragma once

#include <dlfcn.h>

namespace tonemap::cuda {

template <class... Arguments>
class DriverFunction {
 public:
  explicit DriverFunction(const char* name) {
    // Like the CUDA runtime, this keeps the driver loaded until the process ends.
    void* library = dlopen("libcuda.so.1", RTLD_NOW);
    function_ = reinterpret_cast<Function>(library != nullptr ? dlsym(library, name) : nullptr);
  }

  // False if the call fails, or if the driver lacks the function.
  bool operator()(Arguments... arguments) const { return function_ != nullptr && function_(arguments...) == 0; }

 private:
  using Function = int (*)(Arguments...);

  Function function_;
};

}  // namespace tonemap::cuda
