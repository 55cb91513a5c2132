#include "gst/nvmm/nvmm_pool.h"

#include <dlfcn.h>

#include <string>

#include "gst/messages.h"
#include "gst/nvmm/nvmm_caps.h"
#include "gst/nvmm/surface.h"

namespace tonemap::gst {
namespace {

// The library registers GObject types, so it is never unloaded.
Pool new_pool() {
  void* library = dlopen("libnvdsbufferpool.so", RTLD_NOW);
  void* function = library != nullptr ? dlsym(library, "gst_nvds_buffer_pool_new") : nullptr;
  if (function == nullptr) {
    const char* cause = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc keeps it for each thread
    throw Failure(
        GST_RESOURCE_ERROR_NOT_FOUND,
        std::string("Output in NVMM memory needs DeepStream's libnvdsbufferpool.so on the library path: ") + cause);
  }
  return Pool(reinterpret_cast<GstBufferPool* (*)()>(function)());
}

nvmm::MemoryType memory_type_of(const GstStructure* fields) {
  const char* name = gst_structure_get_string(fields, kNvmmMemoryTypeField);
  if (g_strcmp0(name, "nvbuf-mem-cuda-pinned") == 0) return nvmm::MemoryType::kPinned;
  return g_strcmp0(name, "nvbuf-mem-cuda-unified") == 0 ? nvmm::MemoryType::kUnified : nvmm::MemoryType::kDevice;
}

}  // namespace

Pool make_nvmm_pool(GstCaps* caps, int device_id, guint min_buffers, guint max_buffers) {
  const GstStructure* fields = gst_caps_get_structure(caps, 0);
  if (gint wanted = 0; gst_structure_get_int(fields, kNvmmDeviceField, &wanted) && wanted != device_id) {
    throw Failure(GST_RESOURCE_ERROR_SETTINGS, "Downstream asks for NVMM memory on GPU " + std::to_string(wanted) +
                                                   ", but the element is on GPU " + std::to_string(device_id) +
                                                   "; set cuda-device-id");
  }
  Pool pool = new_pool();
  GstStructure* config = gst_buffer_pool_get_config(pool.get());
  gst_buffer_pool_config_set_params(config, caps, nvmm::kLargestSurfaceBytes, min_buffers, max_buffers);
  gst_structure_set(config, "memtype", G_TYPE_UINT, static_cast<guint>(memory_type_of(fields)), "gpu-id", G_TYPE_UINT,
                    static_cast<guint>(device_id), "batch-size", G_TYPE_UINT, 1U, nullptr);
  if (!gst_buffer_pool_set_config(pool.get(), config)) {
    throw Failure(GST_RESOURCE_ERROR_SETTINGS, "DeepStream's buffer pool does not take " + to_string(caps));
  }
  return pool;
}

}  // namespace tonemap::gst
