// Stands in for DeepStream's libnvdsbufferpool.so, with surfaces in system memory.
#include <gst/video/video.h>

#include "tests/support/gpu/nvmm.h"

namespace {

struct MockPool {
  GstBufferPool parent;
};

struct MockPoolClass {
  GstBufferPoolClass parent;
};

G_DEFINE_TYPE(MockPool, mock_pool, GST_TYPE_BUFFER_POOL)

GstFlowReturn alloc_buffer(GstBufferPool* pool, GstBuffer** buffer, GstBufferPoolAcquireParams* /*params*/) {
  const tonemap::gst::Structure config(gst_buffer_pool_get_config(pool));
  GstCaps* caps = nullptr;
  GstVideoInfo info;
  gst_buffer_pool_config_get_params(config.get(), &caps, nullptr, nullptr, nullptr);
  if (!gst_video_info_from_caps(&info, caps)) return GST_FLOW_ERROR;
  *buffer = test::to_nvmm_buffer(std::make_unique<test::HostSurface>(info)).release();
  return GST_FLOW_OK;
}

void mock_pool_class_init(MockPoolClass* klass) { klass->parent.alloc_buffer = alloc_buffer; }
void mock_pool_init(MockPool* /*self*/) {}

}  // namespace

extern "C" GstBufferPool* gst_nvds_buffer_pool_new() {
  return GST_BUFFER_POOL(gst_object_ref_sink(g_object_new(mock_pool_get_type(), nullptr)));
}
