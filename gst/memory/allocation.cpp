#include "gst/memory/allocation.h"

#include <gst/video/video.h>

#include <algorithm>

#include "gst/messages.h"
#include "gst/nvmm/nvmm_pool.h"

namespace tonemap::gst {
namespace {

struct PoolTerms {
  GstCaps* caps = nullptr;
  guint size_bytes = 0;
  guint min_buffers = 0;
  guint max_buffers = 0;
  bool video_meta = true;
  ObjectRef<GstAllocator> allocator;
  GstAllocationParams params{};
  const Gpu* device = nullptr;  // set for a CUDA pool
};

// Configures a pool, and reads the buffer size back, because a pool may pad its buffers.
bool configure(GstBufferPool* pool, PoolTerms& terms) {
  GstStructure* config = gst_buffer_pool_get_config(pool);
  gst_buffer_pool_config_set_params(config, terms.caps, terms.size_bytes, terms.min_buffers, terms.max_buffers);
  if (terms.video_meta) gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (terms.device != nullptr) {
    terms.device->configure_device_pool(config);
  } else {
    gst_buffer_pool_config_set_allocator(config, terms.allocator.get(), &terms.params);
  }
  if (!gst_buffer_pool_set_config(pool, config)) return false;
  const Structure accepted(gst_buffer_pool_get_config(pool));
  return gst_buffer_pool_config_get_params(accepted.get(), nullptr, &terms.size_bytes, nullptr, nullptr);
}

// False if there are no caps, or if GStreamer has no pool for their format.
bool read_terms(GstQuery* query, PoolTerms& terms) {
  gst_query_parse_allocation(query, &terms.caps, nullptr);
  if (terms.caps == nullptr) return false;
  const char* format = gst_structure_get_string(gst_caps_get_structure(terms.caps, 0), "format");
  GstVideoInfo info;
  if (format == nullptr || gst_video_format_from_string(format) == GST_VIDEO_FORMAT_UNKNOWN ||
      !gst_video_info_from_caps(&info, terms.caps)) {
    return false;
  }
  terms.size_bytes = static_cast<guint>(info.size);
  return true;
}

Pool new_host_pool(const Gpu* gpu, bool pins, PoolTerms& terms) {
  terms.allocator = pins ? gpu->pinned_allocator() : nullptr;
  return Pool(gst_video_buffer_pool_new());
}

}  // namespace

void propose_pool(GstQuery* query, const Gpu* gpu, bool pins) {
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
  PoolTerms terms;
  // DeepStream's elements make their own pools.
  if (!read_terms(query, terms) || memory_of(terms.caps) == Memory::kNvmm) return;
  Pool pool;
  if (memory_of(terms.caps) == Memory::kCuda) {
    if (gpu == nullptr) return;
    terms.device = gpu;
    pool = gpu->device_pool(nullptr);
  } else {
    pool = new_host_pool(gpu, pins, terms);
    // Sources replace the pool's allocator with the one in the query, so the pinned allocator goes there too.
    if (pins) gst_query_add_allocation_param(query, terms.allocator.get(), &terms.params);
  }
  if (configure(pool.get(), terms)) gst_query_add_allocation_pool(query, pool.get(), terms.size_bytes, 0, 0);
}

void decide_pool(GstQuery* query, const Gpu* gpu, bool pins, int device_id) {
  PoolTerms terms;
  if (!read_terms(query, terms)) throw Failure(GST_STREAM_ERROR_FORMAT, "The allocation query has no video caps");
  terms.video_meta = gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
  const bool has_offer = gst_query_get_n_allocation_pools(query) > 0;
  GstBufferPool* offered = nullptr;
  if (has_offer) {
    gst_query_parse_nth_allocation_pool(query, 0, &offered, nullptr, &terms.min_buffers, &terms.max_buffers);
  }
  Pool pool(offered);
  if (gst_query_get_n_allocation_params(query) > 0) {
    GstAllocator* wanted = nullptr;
    gst_query_parse_nth_allocation_param(query, 0, &wanted, &terms.params);
    terms.allocator.reset(wanted);
  }

  bool configured = false;
  if (memory_of(terms.caps) == Memory::kNvmm) {
    // With at least one surface, a lack of device memory shows at negotiation.
    pool = make_nvmm_pool(terms.caps, device_id, std::max(terms.min_buffers, 1U), terms.max_buffers);
    configured = true;
  } else if (memory_of(terms.caps) == Memory::kCuda) {
    terms.device = gpu;
    terms.video_meta = true;  // the planes of CUDA memory are always padded
    pool = gpu->device_pool(offered);
    configured = configure(pool.get(), terms);
  } else {
    configured = !pins && pool && configure(pool.get(), terms);
    if (!configured) {
      pool = new_host_pool(gpu, pins, terms);
      configured = configure(pool.get(), terms);
    }
  }
  if (!configured) throw Failure(GST_RESOURCE_ERROR_SETTINGS, "No buffer pool takes " + to_string(terms.caps));
  if (has_offer) {
    gst_query_set_nth_allocation_pool(query, 0, pool.get(), terms.size_bytes, terms.min_buffers, terms.max_buffers);
  } else {
    gst_query_add_allocation_pool(query, pool.get(), terms.size_bytes, 0, 0);
  }
}

}  // namespace tonemap::gst
