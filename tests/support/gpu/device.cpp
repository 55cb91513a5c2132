#include "tests/support/gpu/device.h"

#include <gst/cuda/gstcudabufferpool.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudamemory.h>
#include <gst/cuda/gstcudautils.h>

#include <algorithm>
#include <stdexcept>

#include "cuda/runtime/resources.h"

namespace test {
namespace {

using tonemap::gst::Pool;

GstObject* new_context() {
  if (!gst_cuda_load_library()) throw std::runtime_error("There is no CUDA driver");
  gst_cuda_memory_init_once();
  return GST_OBJECT(gst_cuda_context_new(0));
}

void fill_and_upload(GstBuffer* buffer, const Bytes& bytes) {
  gst_buffer_fill(buffer, 0, bytes.data(), bytes.size());
  GstMapInfo map;
  if (!gst_buffer_map(buffer, &map, static_cast<GstMapFlags>(GST_MAP_READ | GST_MAP_CUDA))) {
    throw std::runtime_error("Could not upload");
  }
  gst_buffer_unmap(buffer, &map);
}

}  // namespace

Device::Device() : context_(new_context()), shared_(gst_context_new_cuda_context(GST_CUDA_CONTEXT(context_.get()))) {}

const Device& Device::lasting() {
  static const auto* const kDevice = new Device;
  return *kDevice;
}

tonemap::gst::MiniRef<GstContext> Device::lasting_context() const {
  tonemap::gst::MiniRef<GstContext> context(gst_context_new(GST_CUDA_CONTEXT_TYPE, TRUE));
  gst_structure_set(gst_context_writable_structure(context.get()), GST_CUDA_CONTEXT_TYPE, GST_TYPE_CUDA_CONTEXT,
                    context_.get(), "cuda-device-id", G_TYPE_UINT, 0U, nullptr);
  return context;
}

Pool Device::pool(const Video& video, [[maybe_unused]] bool own_stream, guint max_buffers) const {
  Pool pool(gst_cuda_buffer_pool_new(GST_CUDA_CONTEXT(context_.get())));
  GstStructure* config = gst_buffer_pool_get_config(pool.get());
  const Caps caps(gst_caps_from_string(video.caps().c_str()));
  gst_buffer_pool_config_set_params(config, caps.get(), Layout(video).size_bytes, 0, max_buffers);
  gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
#if GST_CHECK_VERSION(1, 24, 0)
  if (own_stream) {
    const tonemap::gst::MiniRef<GstCudaStream> stream(gst_cuda_stream_new(GST_CUDA_CONTEXT(context_.get())));
    gst_buffer_pool_config_set_cuda_stream(config, stream.get());
  }
#endif
  if (!gst_buffer_pool_set_config(pool.get(), config) || !gst_buffer_pool_set_active(pool.get(), TRUE)) {
    throw std::runtime_error("No CUDA pool for " + video.caps());
  }
  return pool;
}

Buffer Device::upload(const Bytes& bytes) const {
  constexpr int kRowBytes = 512;  // a pitch that needs no padding
  const int rows = static_cast<int>((bytes.size() / kRowBytes) + 1);
  const Buffer frame = acquire(pool({"RGBA", kRowBytes / 4, rows, "sRGB"}, false));
  Buffer buffer(gst_buffer_new());
  gst_buffer_append_memory(buffer.get(), gst_buffer_get_memory(frame.get(), 0));
  gst_buffer_remove_all_memory(frame.get());
  Bytes padded = bytes;
  padded.resize(gst_buffer_get_size(buffer.get()), Layout::kGuardByte);
  fill_and_upload(buffer.get(), padded);
  return buffer;
}

std::int64_t Device::used_bytes() const {
  const CurrentContext current(context_);
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  tonemap::cuda::check(cudaMemGetInfo(&free_bytes, &total_bytes), "count its memory");
  return static_cast<std::int64_t>(total_bytes - free_bytes);
}

Buffer acquire(const Pool& pool) {
  GstBuffer* buffer = nullptr;
  if (gst_buffer_pool_acquire_buffer(pool.get(), &buffer, nullptr) != GST_FLOW_OK) {
    throw std::runtime_error("The pool has no buffer");
  }
  return Buffer(buffer);
}

Buffer device_frame(const Pool& pool, const Picture& codes, const Video& video) {
  Buffer buffer = acquire(pool);
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer.get());
  Layout layout(video);
  std::ranges::copy(meta->offset, layout.offsets.begin());
  std::ranges::copy(meta->stride, layout.strides.begin());
  layout.size_bytes = gst_buffer_get_size(buffer.get());
  fill_and_upload(buffer.get(), pack(codes, video, layout));
  return buffer;
}

GstObject* context_of(GstBuffer* buffer) {
  GstMemory* memory = gst_buffer_peek_memory(buffer, 0);
  return gst_is_cuda_memory(memory) ? GST_OBJECT(GST_CUDA_MEMORY_CAST(memory)->context) : nullptr;
}

}  // namespace test
