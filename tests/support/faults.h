// Counts this program's allocations and CUDA calls, and makes one of them fail.
#pragma once

#include <cstdint>

namespace test {

enum class Calls : std::uint8_t { kHostAllocations, kDeviceAllocations, kCuda };

// It acts on the calling thread, for as long as it lives.
class Faults {
 public:
  // Call number `failing` fails, counting from 1; with 0, none does.
  explicit Faults(Calls calls, int failing = 0);
  Faults(const Faults&) = delete;
  Faults& operator=(const Faults&) = delete;
  ~Faults();

  int seen() const { return seen_; }
  bool has_struck() const { return failing_ > 0 && seen_ >= failing_; }

  // For the stand-ins of those calls.
  static bool strikes(Calls call);

 private:
  Calls calls_;
  int failing_;
  int seen_ = 0;
};

// CUDA allocations, streams and events that are made and not yet released.
int live_cuda_handles();

// While this is set, the device says that it has no memory pools, as a slice of a virtual GPU does.
inline bool hides_memory_pools = false;
// All that cudaMalloc was ever asked for.
std::int64_t device_bytes_requested();

}  // namespace test
