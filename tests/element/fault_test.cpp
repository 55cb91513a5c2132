// A failure at each allocation and each CUDA call, and frames that allocate nothing.
#include "tests/support/backends.h"
#include "tests/support/faults.h"
#if TONEMAP_HAS_CUDA
#include "tests/support/gpu/device.h"
#endif

namespace test::fault_test {
namespace {

TEST_BOTH_BACKENDS(Allocation);

const Video kHdr{"P010_10LE", 64, 36, kPq};
const Video kSdr = kHdr.as("NV12");
const std::string kBusy = " method=adaptive n-threads=2 blur=1 post-messages=true show-scope=true ";

// Starts the element, plays two frames and stops it, without allocating anything itself.
class Life {
 public:
  Life(const std::string& properties, const Video& input, const Video& output, Buffer frame,
       GstContext* context = nullptr)
      : rig_(properties, input, output, context),
        caps_(gst_caps_from_string(input.caps().c_str())),
        frame_(std::move(frame)) {
    gst_element_set_state(rig_.element(), GST_STATE_NULL);
    gst_element_set_bus(rig_.element(), bus_.get());
  }
  Life(const Life&) = delete;
  Life& operator=(const Life&) = delete;
  ~Life() {
    gst_bus_set_flushing(bus_.get(), TRUE);
    gst_element_set_state(rig_.element(), GST_STATE_PLAYING);  // as the harness expects
  }

  // The last frame, if both came out.
  Buffer live() {
    Buffer output;
    if (gst_element_set_state(rig_.element(), GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE) {
      GstSegment segment;
      gst_segment_init(&segment, GST_FORMAT_TIME);
      for (GstEvent* event :
           {gst_event_new_stream_start("life"), gst_event_new_caps(caps_.get()), gst_event_new_segment(&segment)}) {
        gst_harness_push_event(rig_.harness(), event);
      }
      if (rig_.push(Buffer(gst_buffer_copy(frame_.get())))) output = rig_.push(Buffer(gst_buffer_copy(frame_.get())));
      gst_harness_push_event(rig_.harness(), gst_event_new_eos());
    }
    gst_element_set_state(rig_.element(), GST_STATE_NULL);
    return output;
  }

  std::vector<std::string> take_errors() {
    std::vector<std::string> errors;
    while (const tonemap::gst::Message message{gst_bus_pop_filtered(bus_.get(), GST_MESSAGE_ERROR)}) {
      errors.push_back(text_of(message.get()));
    }
    return errors;
  }

 private:
  Rig rig_;
  ObjectRef<GstBus> bus_{gst_bus_new()};
  Caps caps_;
  Buffer frame_;
};

// Returns how many of the failures were survived with the right picture.
int fail_each(Calls calls, Life& life, const Video& output, const std::string& cause) {
  const Picture wanted = to_picture(life.live().get(), output);
  int survived = 0;
  for (int failing = 1;; ++failing) {
    Buffer result;
    {
      const Faults faults(calls, failing);
      result = life.live();
      if (!faults.has_struck()) {
        EXPECT_GT(failing, 10) << "the calls are not being intercepted";
        return survived;
      }
    }
    const std::vector<std::string> errors = life.take_errors();
    if (errors.empty() && result && to_picture(result.get(), output) == wanted) {
      ++survived;
    } else {
      EXPECT_TRUE(says_once(errors, cause)) << "call " << failing;
    }
    result = life.live();
    EXPECT_TRUE(result && to_picture(result.get(), output) == wanted) << "after call " << failing;
  }
}

TEST(Fault, EachHostAllocationEndsInOneErrorAndARestartWorks) {
  Life life("backend=cpu" + kBusy, kHdr, kSdr, to_buffer(kHdr.encode(landscape(64, 36)), kHdr));
  EXPECT_EQ(fail_each(Calls::kHostAllocations, life, kSdr, "Out of host memory"), 0);
}

TEST_P(Allocation, ASteadyFrameAndNewMetadataAllocateNothing) {
  for (const char* stage :
       {"", "method=equalize", "method=adaptive blur=2 sharpen=1 show-scope=true view=false-color"}) {
    Video input = kHdr;
    Rig rig(with(stage), input, kSdr);
    const Buffer frame = to_buffer(input.encode(landscape(64, 36)), input);
    rig.push(Buffer(gst_buffer_copy(frame.get())));
    for (const Calls calls : {Calls::kHostAllocations, Calls::kDeviceAllocations}) {
      const Faults counter(calls);
      for (int index = 0; index < 5; ++index) rig.push(Buffer(gst_buffer_copy(frame.get())));
      EXPECT_EQ(counter.seen(), 0) << stage;
    }
    input.more_fields = ",content-light-level=(string)600:200";
    const Faults counter(Calls::kDeviceAllocations);
    rig.renegotiate(input, {});
    EXPECT_TRUE(rig.push(Buffer(gst_buffer_copy(frame.get()))));
    EXPECT_EQ(counter.seen(), 0) << stage;
  }
}

TEST_P(Allocation, FilterScratchIsAllocatedWithTheCapsOrOnceWhenAFilterIsTurnedOn) {
  const Buffer frame = to_buffer(kHdr.encode(landscape(64, 36)), kHdr);
  const auto allocations_of_a_frame = [&](Rig& rig) {
    const Faults counter(GetParam() == "cpu" ? Calls::kHostAllocations : Calls::kDeviceAllocations);
    EXPECT_TRUE(rig.push(Buffer(gst_buffer_copy(frame.get()))));
    return counter.seen();
  };
  Rig plain(with(), kHdr, kSdr);
  Rig filtering(with("blur=1"), kHdr, kSdr);
  EXPECT_EQ(allocations_of_a_frame(filtering), allocations_of_a_frame(plain));
  plain.set("sharpen=1");
  EXPECT_GT(allocations_of_a_frame(plain), 0);
  for (const char* change : {"sharpen=0", "blur=3", "view=gradient"}) {
    plain.set(change);
    EXPECT_EQ(allocations_of_a_frame(plain), 0) << change;
  }
}

#if TONEMAP_HAS_CUDA
using CudaFault = OnGpu;

TEST_F(CudaFault, EachCallEndsInOneErrorAndLeaksNothing) {
  const Device device;
  const Picture codes = kHdr.encode(landscape(64, 36));
  for (const bool on_device : {false, true}) {
    Video input = kHdr;
    input.on_device = on_device;
    const int handles = live_cuda_handles();
    {
      Life life("backend=auto" + kBusy, input, input.as("NV12"),
                on_device ? device_frame(device.pool(input, true), codes, input) : to_buffer(codes, input),
                device.shared());
      // A pool's pinned buffer is replaced by a pageable one.
      EXPECT_LE(fail_each(Calls::kCuda, life, kSdr, "CUDA could not"), on_device ? 0 : 2);
      EXPECT_LE(fail_each(Calls::kDeviceAllocations, life, kSdr, "out of memory"), on_device ? 0 : 2);
      EXPECT_LE(fail_each(Calls::kHostAllocations, life, kSdr, "Out of host memory"), on_device ? 0 : 2);
    }
    EXPECT_EQ(live_cuda_handles(), handles);
  }
}

TEST_F(CudaFault, ScratchAt4kStaysUnder64Megabytes) {
  const Video input{.format = "P010_10LE", .width = 3840, .height = 2160, .colorimetry = kPq, .on_device = true};
  const std::int64_t before = device_bytes_requested();
  const Rig rig("backend=cuda blur=2 sharpen=1", input, input.as("NV12"));
  EXPECT_GT(device_bytes_requested(), before);
  EXPECT_LE(device_bytes_requested() - before, 64'000'000);
}
#endif

}  // namespace
}  // namespace test::fault_test
