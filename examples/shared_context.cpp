// Shares the application's own CUDA context with the pipeline, and reads the frames on the device.
#include <cuda.h>
#include <gst/app/app.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudamemory.h>
#include <gst/cuda/gstcudautils.h>

namespace {

bool print_first_pixel(GstSample* sample, CUcontext context) {
  GstBuffer* buffer = gst_sample_get_buffer(sample);
  GstMapInfo map;
  if (!gst_buffer_map(buffer, &map, static_cast<GstMapFlags>(GST_MAP_READ | GST_MAP_CUDA))) return false;
#if GST_CHECK_VERSION(1, 24, 0)
  // The frame may be unfinished. Wait for it, or queue your work on gst_cuda_memory_get_stream().
  gst_cuda_memory_sync(GST_CUDA_MEMORY_CAST(map.memory));
#endif
  // map.data is a device pointer, fit for your own kernels. gst_buffer_get_video_meta() has the strides.
  guint8 luma = 0;
  const bool read = cuCtxSetCurrent(context) == CUDA_SUCCESS &&
                    cuMemcpyDtoH(&luma, reinterpret_cast<CUdeviceptr>(map.data), 1) == CUDA_SUCCESS;
  if (read) g_print("a frame at device address %p starts with luma %d\n", map.data, luma);
  gst_buffer_unmap(buffer, &map);
  return read;
}

bool play(CUcontext context, CUdevice device) {
  g_autoptr(GstElement) pipeline = gst_parse_launch(
      "videotestsrc num-buffers=3 ! video/x-raw,format=P010_10LE,colorimetry=bt2100-pq"
      " ! cudatonemap backend=cuda ! video/x-raw(memory:CUDAMemory),format=NV12 ! appsink name=out sync=false",
      nullptr);
  g_autoptr(GstObject) wrapped = GST_OBJECT(gst_cuda_context_new_wrapped(context, device));
  g_autoptr(GstContext) shared = gst_context_new_cuda_context(GST_CUDA_CONTEXT(wrapped));
  gst_element_set_context(pipeline, shared);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);

  g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "out");
  bool fine = true;
  for (int frame = 0; fine && frame < 3; ++frame) {
    g_autoptr(GstSample) sample = gst_app_sink_try_pull_sample(GST_APP_SINK(sink), 10 * GST_SECOND);
    fine = sample != nullptr && print_first_pixel(sample, context);
  }
  gst_element_set_state(pipeline, GST_STATE_NULL);
  return fine;
}

}  // namespace

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  CUdevice device = 0;
  CUcontext context = nullptr;
  // The primary context is the one that the CUDA runtime, PyTorch and TensorRT use.
  if (!gst_cuda_load_library() || cuInit(0) != CUDA_SUCCESS || cuDeviceGet(&device, 0) != CUDA_SUCCESS ||
      cuDevicePrimaryCtxRetain(&context, device) != CUDA_SUCCESS) {
    g_printerr("There is no CUDA GPU\n");
    return 1;
  }
  const bool played = play(context, device);
  return cuDevicePrimaryCtxRelease(device) == CUDA_SUCCESS && played ? 0 : 1;
}
