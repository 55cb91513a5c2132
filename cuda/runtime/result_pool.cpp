#include "cuda/runtime/result_pool.h"

#include <map>
#include <mutex>
#include <vector>

#include "cuda/runtime/driver.h"
#include "cuda/runtime/resources.h"

namespace tonemap::cuda {
namespace {

// Waiting for a whole context is dear, so results are given back in batches of this many, or of this size.
constexpr std::size_t kBatchResults = 32;
constexpr std::size_t kBatchBytes = std::size_t{64} << 20U;
// The pool keeps this much free memory when the device is synchronised, so that the next frames need none from the
// driver.
constexpr std::uint64_t kKeptBytes = 4 * kBatchBytes;

// The context must be current in every call.
class ResultPool {
 public:
  explicit ResultPool(ContextHandle context) : context_(context) {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    check(cudaGetDevice(&properties.location.id), "find the current device");
    int has_pools = 0;
    check(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, properties.location.id),
          "describe the device");
    if (has_pools == 0) return;  // as on a slice of a virtual GPU
    cudaMemPool_t pool = nullptr;
    check(cudaMemPoolCreate(&pool, &properties), "create a memory pool");
    pool_.reset(pool);
    std::uint64_t kept_bytes = kKeptBytes;
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes), "set up a memory pool");
    // Reusing memory early would make a frame wait for every stream of the context.
    int reuses_early = 0;
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowInternalDependencies, &reuses_early),
          "set up a memory pool");
  }

  void* allocate(std::size_t bytes, cudaStream_t stream) {
    free_full_batch();
    if (!pool_) return allocate_device_bytes(bytes);
    void* memory = nullptr;
    check(cudaMallocFromPoolAsync(&memory, bytes, pool_.get(), stream), "allocate device memory for a result");
    return memory;
  }

  // This calls no CUDA function, so it is safe on any thread, and while the process exits.
  void release(void* memory, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    released_.push_back(memory);
    released_bytes_ += bytes;
  }

 private:
  void free_full_batch() {
    const std::scoped_lock lock(mutex_);
    if (released_.size() < kBatchResults && released_bytes_ < kBatchBytes) return;
    // Drivers before CUDA 12.5 cannot record a context, so there the host has to wait.
    static const DriverFunction<ContextHandle, cudaEvent_t> kRecordContext("cuCtxRecordEvent");
    if (!pool_ || !kRecordContext(context_, context_done_.get())) check(cudaDeviceSynchronize(), "wait for the device");
    order_after(freeing_.get(), context_done_);
    for (; !released_.empty(); released_.pop_back()) {
      check(pool_ ? cudaFreeAsync(released_.back(), freeing_.get()) : cudaFree(released_.back()), "free a result");
    }
    released_bytes_ = 0;
  }

  ContextHandle context_;
  std::unique_ptr<CUmemPoolHandle_st, Release<cudaMemPoolDestroy>> pool_;  // null if the device has no pools
  Stream freeing_ = make_stream();
  Event context_done_ = make_event();
  std::mutex mutex_;
  std::vector<void*> released_;
  std::size_t released_bytes_ = 0;
};

// Pools last until the process ends, as another library may release a result during its own shutdown.
ResultPool& pool_of(ContextHandle context) {
  static std::mutex mutex;
  static auto& pools = *new std::map<ContextHandle, ResultPool>;
  const std::scoped_lock lock(mutex);
  return pools.try_emplace(context, context).first->second;
}

}  // namespace

std::shared_ptr<void> allocate_result(ContextHandle context, std::size_t bytes, void* stream) {
  const ContextScope scope(context);
  scope.check();
  ResultPool& pool = pool_of(context);
  return {pool.allocate(bytes, static_cast<cudaStream_t>(stream)),
          [&pool, bytes](void* memory) { pool.release(memory, bytes); }};
}

}  // namespace tonemap::cuda
