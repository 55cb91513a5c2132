#include <thread>

#include "cuda/runtime/resources.h"
#include "tests/bench/bench.h"
#include "tests/support/element/rig.h"
#include "tests/support/gpu/device.h"
#include "tests/support/machine.h"

namespace bench {
namespace {

namespace cuda = tonemap::cuda;
using test::Buffer;
using test::Rig;

void push_frames(Rig& rig, const Buffer& frame, int frames) {
  for (int index = 0; index < frames; ++index) {
    if (!rig.push(Buffer(gst_buffer_copy(frame.get())))) throw std::runtime_error("The element refused a frame");
  }
}

// One frame in CUDA memory, over and over. The time is from gst-launch's own clock, over enough frames to hide the
// start. 0 if the pipeline does not run.
double time_launch(const std::string& frame_path, const std::string& filter, const std::string& size = "") {
  constexpr int kFrames = 20000;
  const test::Outcome outcome = test::run_program(
      {"sh", "-c",
       "gst-launch-1.0 filesrc blocksize=24883200 location=\"$0\" ! rawvideoparse format=p010-10le width=3840 "
       "height=2160 "
       "colorimetry=bt2100-pq ! cudaupload ! 'video/x-raw(memory:CUDAMemory)' ! imagefreeze num-buffers=" +
           std::to_string(kFrames) + " ! " + filter + " ! 'video/x-raw(memory:CUDAMemory),format=NV12" + size +
           "' ! fakesink",
       frame_path});
  const std::string mark = "Execution ended after 0:00:";
  const std::size_t place = outcome.output.find(mark);
  return outcome.status == 0 && place != std::string::npos
             ? std::stod(outcome.output.substr(place + mark.size())) * 1e6 / kFrames
             : 0;
}

void bench_launch(const Bytes& frame) {
  const test::Scratch scratch;
  const std::string path = scratch.write("frame", {frame.begin(), frame.end()});
  const double converter = time_launch(path, "cudaconvert");
  const double usual = time_launch(path, "cudatonemap");
  if (converter > 0) report("`cudaconvert` in `gst-launch-1.0`", converter);
  report("Element in `gst-launch-1.0`, CUDA memory", usual, converter > 0 ? "`cudaconvert`" : "", converter);
  report("The same with `post-messages`", time_launch(path, "cudatonemap post-messages=true"), "without", usual);
  for (const auto& [name, size] : {std::pair{"1080p", ",width=1920,height=1080"}, {"360p", ",width=640,height=360"}}) {
    const double chained =
        time_launch(path, "cudatonemap ! 'video/x-raw(memory:CUDAMemory),format=NV12' ! cudascale", size);
    if (chained > 0) report(std::string("Element and then `cudascale`, to ") + name, chained);
    report(std::string("Element alone, to ") + name, time_launch(path, "cudatonemap", size),
           chained > 0 ? "with `cudascale`" : "", chained);
  }
}

double time_copies(const test::Device& device, void* input, void* output) {
  const test::CurrentContext current(device.context());
  const std::size_t input_bytes = test::Layout(kUhd).size_bytes;
  const auto on_device = cuda::allocate_device<std::uint8_t>(input_bytes);
  return time_frames(20, [&](int frames) {
    for (int frame = 0; frame < frames; ++frame) {
      cuda::check(cudaMemcpy(on_device.get(), input, input_bytes, cudaMemcpyHostToDevice), "upload");
      cuda::check(cudaMemcpy(output, on_device.get(), input_bytes / 2, cudaMemcpyDeviceToHost), "download");
    }
  });
}

Buffer from_proposed_pool(const Rig& rig, const Bytes& frame) {
  const test::Caps caps(gst_caps_from_string(kUhd.caps().c_str()));
  const tonemap::gst::MiniRef<GstQuery> query(gst_query_new_allocation(caps.get(), TRUE));
  gst_pad_peer_query(rig.harness()->srcpad, query.get());
  GstBufferPool* proposed = nullptr;
  gst_query_parse_nth_allocation_pool(query.get(), 0, &proposed, nullptr, nullptr, nullptr);
  const tonemap::gst::Pool pool(proposed);
  gst_buffer_pool_set_active(proposed, TRUE);
  Buffer buffer = test::acquire(pool);
  gst_buffer_fill(buffer.get(), 0, frame.data(), frame.size());
  return buffer;
}

void bench_system_memory(const test::Device& device, Bytes frame) {
  const Buffer pageable(gst_buffer_new_memdup(frame.data(), frame.size()));
  std::unique_ptr<Rig> rig;
  const double first = microseconds_of([&] {
    rig = std::make_unique<Rig>("", kUhd, kUhd.as("NV12"), device.shared());
    push_frames(*rig, pageable, 1);
  });
  const Buffer pinned = from_proposed_pool(*rig, frame);
  double pinned_copies = 0;
  {
    const test::CurrentContext current(device.context());
    const auto memory = cuda::allocate_pinned<std::uint8_t>(frame.size());
    pinned_copies = time_copies(device, memory.get(), memory.get());
  }
  report("Pinned copies in and out", pinned_copies);
  report("Element, system memory from its pool",
         time_frames(20, [&](int frames) { push_frames(*rig, pinned, frames); }), "pinned copies", pinned_copies);
  const double pageable_copies = time_copies(device, frame.data(), Bytes(frame.size()).data());
  report("Pageable copies in and out", pageable_copies);
  report("Element, pageable memory", time_frames(20, [&](int frames) { push_frames(*rig, pageable, frames); }),
         "pageable copies", pageable_copies);
  report("From a new element to its first frame", first);
}

double time_elements(const test::Device& device, int count) {
  const Video input{"P010_10LE", 1920, 1080, test::kPq, "mpeg2", false, true};
  static const test::Picture kCodes = test::unpack(make_frame(input), input, test::Layout(input));
  std::vector<std::unique_ptr<Rig>> rigs;
  std::vector<Buffer> inputs;
  for (int index = 0; index < count; ++index) {
    rigs.push_back(std::make_unique<Rig>("", input, input.as("NV12"), device.shared()));
    inputs.push_back(test::device_frame(device.pool(input, true), kCodes, input));
  }
  return time_frames(4800, [&](int frames) {
    std::vector<std::jthread> threads(count);
    for (int index = 0; index < count; ++index) {
      threads[index] = std::jthread([&, index] { push_frames(*rigs[index], inputs[index], frames / count); });
    }
  });
}

}  // namespace

void run_gpu_element() {
  const Bytes frame = make_frame(kUhd);
  bench_launch(frame);
  std::unique_ptr<test::Device> device;
  const double context = microseconds_of([&] { device = std::make_unique<test::Device>(); });
  bench_system_memory(*device, frame);
  report("Making a CUDA context, if none is shared", context);
  const double alone = time_elements(*device, 1);
  report("One element, 1080p", alone);
  report("16 elements, 1080p, each frame", time_elements(*device, 16), "one element", alone);
}

}  // namespace bench
