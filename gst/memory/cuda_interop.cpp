#include "gst/memory/cuda_interop.h"

#include <gst/cuda/gstcudabufferpool.h>
#include <gst/cuda/gstcudacontext.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudamemory.h>
#include <gst/cuda/gstcudautils.h>

#include <atomic>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

#include "cuda/engine.h"
#include "cuda/runtime/context.h"
#include "cuda/runtime/resources.h"
#include "gst/memory/gpu.h"
#include "gst/memory/pinned_allocator.h"
#include "gst/messages.h"
#include "gst/runner/cuda_runner.h"

#define TONEMAP_SEES_STREAMS GST_CHECK_VERSION(1, 24, 0)

namespace tonemap::gst {
namespace {

GstCudaContext* raw(const CudaContext& context) { return GST_CUDA_CONTEXT_CAST(context.get()); }

GstCudaMemory* cuda_memory_of(GstBuffer* buffer) {
  if (gst_buffer_n_memory(buffer) != 1) return nullptr;
  GstMemory* memory = gst_buffer_peek_memory(buffer, 0);
  return gst_is_cuda_memory(memory) ? GST_CUDA_MEMORY_CAST(memory) : nullptr;
}

int device_id_of(GstCudaContext* context) {
  guint id = 0;
  g_object_get(context, "cuda-device-id", &id, nullptr);
  return static_cast<int>(id);
}

class CudaGpu final : public Gpu {
 public:
  explicit CudaGpu(GstCudaContext* context) : context_(share(GST_OBJECT(context))) {
    const CurrentContext current(context_);
    current.check();
    if (const char* reason = cuda::why_unusable()) throw NoGpu(reason);
#if TONEMAP_SEES_STREAMS
    stream_.reset(gst_cuda_stream_new(context));
    if (!stream_) throw std::runtime_error("CUDA could not create a stream");
#endif
  }

  int device_id() const override { return device_id_of(raw(context_)); }

  std::unique_ptr<Runner> make_runner(CudaUsers users) const override {
    return make_cuda_runner(share(context_.get()), device_id(), users);
  }

  Pool device_pool(GstBufferPool* offered) const override {
    const bool fits = offered != nullptr && GST_IS_CUDA_BUFFER_POOL(offered) &&
                      GST_CUDA_BUFFER_POOL(offered)->context == raw(context_) && !gst_buffer_pool_is_active(offered);
    return fits ? share(offered) : Pool(gst_cuda_buffer_pool_new(raw(context_)));
  }

  // Gives the pool a CUDA stream, so that frames can be pushed before the GPU has finished them.
  void configure_device_pool([[maybe_unused]] GstStructure* config) const override {
#if TONEMAP_SEES_STREAMS
    const MiniRef<GstCudaStream> chosen(gst_buffer_pool_config_get_cuda_stream(config));
    if (!chosen) gst_buffer_pool_config_set_cuda_stream(config, stream_.get());
#endif
  }

  ObjectRef<GstAllocator> pinned_allocator() const override { return make_pinned_allocator(share(context_.get())); }

 private:
  CudaContext context_;
#if TONEMAP_SEES_STREAMS
  MiniRef<GstCudaStream> stream_;
#endif
};

class CudaSharing final : public GpuSharing {
 public:
  explicit CudaSharing(GstElement* element) : element_(element) {}

  // This queries the neighbours and the application, which may be querying this element at the same time, so it holds
  // no lock.
  std::unique_ptr<Gpu> open(int device_id) override {
    if (!gst_cuda_load_library()) throw NoGpu("the NVIDIA driver (libcuda) could not be loaded");
    gst_cuda_memory_init_once();
    device_id_ = device_id;
    opener_ = std::this_thread::get_id();
    if (const MiniRef<GstContext> given{gst_element_get_context(element_, GST_CUDA_CONTEXT_TYPE)}) {
      set_context(given.get());
    }
    const bool opened = gst_cuda_ensure_element_context(element_, device_id, &found_);
    opener_ = std::thread::id();
    const CudaContext found(GST_OBJECT_CAST(std::exchange(found_, nullptr)));
    if (opened) return adopt(raw(found));
    if (device_id < 0) throw NoGpu("no CUDA device could be opened");
    throw Failure(GST_RESOURCE_ERROR_NOT_FOUND, "There is no CUDA device with cuda-device-id=" +
                                                    std::to_string(device_id) + ", or it cannot be opened");
  }

  void close() override { replace(nullptr); }

  std::unique_ptr<Gpu> follow(GstBuffer* input) override {
    const GstCudaMemory* memory = cuda_memory_of(input);
    if (memory == nullptr || memory->context == raw(current())) return nullptr;
    if (device_id_ >= 0 && device_id_of(memory->context) != device_id_) return nullptr;
    return adopt(memory->context);
  }

  // Accepts a context only as the answer to open(), which arrives on the same thread. The base class keeps any other
  // for the next open().
  void set_context(GstContext* context) override {
    if (opener_ == std::this_thread::get_id()) gst_cuda_handle_set_context(element_, context, device_id_, &found_);
  }

  bool answer_context_query(GstQuery* query) override {
    const CudaContext context = current();
    return context && gst_cuda_handle_context_query(element_, query, raw(context));
  }

 private:
  CudaContext current() {
    const std::scoped_lock lock(mutex_);
    return context_ ? share(context_.get()) : nullptr;
  }

  void replace(CudaContext context) {
    const std::scoped_lock lock(mutex_);
    context_.swap(context);
  }

  std::unique_ptr<Gpu> adopt(GstCudaContext* context) {
    auto gpu = std::make_unique<CudaGpu>(context);
    replace(share(GST_OBJECT(context)));
    return gpu;
  }

  GstElement* element_;
  int device_id_ = -1;
  std::atomic<std::thread::id> opener_;
  GstCudaContext* found_ = nullptr;  // used only by the thread in open(); the library writes to it
  std::mutex mutex_;
  CudaContext context_;  // under the mutex
};

}  // namespace

cuda::ContextHandle handle_of(const CudaContext& context) { return gst_cuda_context_get_handle(raw(context)); }

Placement placement_of(GstBuffer* buffer, const CudaContext& context, GstMapFlags access) {
  GstCudaMemory* memory = cuda_memory_of(buffer);
  if (memory == nullptr) return {{}, access, nullptr};
  if (memory->context != raw(context)) return {{}, access, &memory->info};
  cuda::StreamHandle stream = nullptr;
#if TONEMAP_SEES_STREAMS
  stream = gst_cuda_stream_get_handle(gst_cuda_memory_get_stream(memory));
#endif
  return {{true, stream}, static_cast<GstMapFlags>(access | GST_MAP_CUDA), &memory->info};
}

bool streams_are_hidden() {
  guint major = 0;
  guint minor = 0;
  guint micro = 0;
  guint nano = 0;
  gst_version(&major, &minor, &micro, &nano);
  return !TONEMAP_SEES_STREAMS && minor > 22;
}

std::unique_ptr<GpuSharing> make_gpu_sharing(GstElement* element) { return std::make_unique<CudaSharing>(element); }

void copy_nvmm_bytes(int device_id, std::uint8_t* to, const std::uint8_t* from, std::size_t bytes) {
  const cuda::ContextScope primary(cuda::primary_context(device_id));
  primary.check();
  cuda::check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cudaStreamLegacy), "copy an NVMM surface");
  cuda::wait(cudaStreamLegacy);
}

}  // namespace tonemap::gst
