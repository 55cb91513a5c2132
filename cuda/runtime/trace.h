// Names stages for profilers such as Nsight Systems. Without a profiler, a range costs one test of a pointer.
#pragma once

#include <nvtx3/nvToolsExt.h>

namespace tonemap::cuda {

class NvtxRange {
 public:
  explicit NvtxRange(const char* name) { nvtxRangePushA(name); }
  NvtxRange(const NvtxRange&) = delete;
  NvtxRange& operator=(const NvtxRange&) = delete;
  ~NvtxRange() { nvtxRangePop(); }
};

}  // namespace tonemap::cuda
