// NVMM surfaces and their negotiation, with stand-ins for DeepStream.
#include "tests/support/gpu/nvmm.h"

#include <gst/base/gstbasetransform.h>

#include <functional>

#include "gst/caps/negotiation.h"
#include "gst/caps/output_choice.h"
#include "gst/nvmm/nvmm_caps.h"
#include "tests/support/backends.h"

namespace test::nvmm_test {
namespace {

using tonemap::gst::Memory;

const Video kHdr{"P010_10LE", 70, 46, kPq};
const Video kSdr = kHdr.as("NV12");
const std::string kNvmm = "video/x-raw(memory:NVMM)";

Video in_nvmm(Video video) {
  video.is_nvmm = true;
  video.more_fields = ",nvbuf-memory-type=nvbuf-mem-cuda-device,gpu-id=0";
  return video;
}

std::unique_ptr<HostSurface> surface_of(const Picture& codes) {
  const Layout layout = Layout::pitched(kHdr, 256);
  GstVideoInfo info = kHdr.info();
  std::ranges::copy(layout.offsets, std::begin(info.offset));
  std::ranges::copy(layout.strides, std::begin(info.stride));
  info.size = layout.size_bytes;
  auto host = std::make_unique<HostSurface>(info);
  std::ranges::copy(pack(codes, kHdr, layout), host->pixels.begin());
  return host;
}

TEST_BOTH_BACKENDS(Nvmm);

TEST_P(Nvmm, ASurfaceGivesThePictureOfSystemMemory) {
  const Picture codes = kHdr.encode(landscape(kHdr.width, kHdr.height));
  Rig rig(with(), in_nvmm(kHdr), kSdr);
  const Buffer output = rig.push(to_nvmm_buffer(surface_of(codes)));
  ASSERT_TRUE(output);
  EXPECT_TRUE(to_picture(output.get(), kSdr) == render(codes, kHdr, kSdr));
  EXPECT_EQ(rig.output_caps().find("gpu-id"), std::string::npos);
}

TEST_P(Nvmm, ASurfaceThatCannotBeReadIsAnErrorThatNamesTheCause) {
  using Damage = std::function<void(HostSurface&)>;
  std::vector<std::pair<Damage, std::string>> cases{
      {[](HostSurface& host) { host.surface.memory_type = nvmm::MemoryType::kSurfaceArray; }, "Jetson"},
      {[](HostSurface& host) { host.surface.memory_type = nvmm::MemoryType::kCudaArray; }, "Jetson"},
      {[](HostSurface& host) { host.frame.data = nullptr; }, "Jetson"},
      {[](HostSurface& host) { host.frame.layout = 1; }, "block-linear"},
      {[](HostSurface& host) { host.surface.batch_size = 4; }, "batch of 4"},
      {[](HostSurface& host) { host.surface.frames = nullptr; }, "no frame"},
      {[](HostSurface& host) { host.frame.plane_count = 7; }, "7 plane"},
      {[](HostSurface& host) { host.frame.height = 40; }, "70x40"},
      {[](HostSurface& host) { host.frame.plane_pitches_bytes[1] = 138; }, "does not hold"},
      {[](HostSurface& host) { host.frame.data_bytes -= 256; }, "does not hold"}};
  if (GetParam() == "cuda") {
    cases.emplace_back(
        [](HostSurface& host) { host.surface = {3, 1, 1, true, nvmm::MemoryType::kDevice, &host.frame}; },
        "cuda-device-id=3");
  }
  const Picture codes = kHdr.encode(flat(kHdr, 100));
  for (const auto& [damage, words] : cases) {
    Rig rig(with(), in_nvmm(kHdr), kSdr);
    std::unique_ptr<HostSurface> host = surface_of(codes);
    damage(*host);
    EXPECT_FALSE(rig.push(to_nvmm_buffer(std::move(host))));
    EXPECT_TRUE(says_once(rig.log().errors(), words));
  }
  Rig rig(with(), in_nvmm(kHdr), kSdr);
  EXPECT_FALSE(rig.push(to_buffer(codes, kHdr)));
  EXPECT_TRUE(says_once(rig.log().errors(), "no NvBufSurface"));
}

Outcome launch(const std::string& library_path, const std::string& between) {
  return run_program(
      {"sh", "-c",
       "LD_LIBRARY_PATH=\"$0\" timeout 20 gst-launch-1.0 -q videotestsrc num-buffers=3 pattern=ball ! '" + kHdr.caps() +
           "' ! cudatonemap backend=cpu ! '" + between + ",format=NV12,width=50,height=40' ! " +
           "cudatonemap backend=cpu ! video/x-raw,format=RGBA ! checksumsink",
       library_path});
}

// The mock shares its name with DeepStream's library, so it is loaded in other processes.
TEST(NvmmPool, SurfacesComeFromDeepStreamsLibrary) {
  const char* inherited = g_getenv("LD_LIBRARY_PATH");
  const std::string path =
      build_path("tests/mock-deepstream") + (inherited != nullptr ? ":" + std::string(inherited) : "");
  const Outcome through_surfaces = launch(path, kNvmm);
  EXPECT_EQ(through_surfaces.status, 0) << through_surfaces.output;
  EXPECT_EQ(through_surfaces.output, launch(path, "video/x-raw").output);
  EXPECT_TRUE(says_once({launch(path, kNvmm + ",gpu-id=2").output}, "NVMM memory on GPU 2"));
}

TEST(NvmmPool, AMissingLibraryIsNamed) {
  if (ObjectRef<GstElementFactory>(gst_element_factory_find("nvvideoconvert"))) {
    GTEST_SKIP() << "DeepStream is installed";
  }
  Rig rig("backend=cpu", kHdr, in_nvmm(kSdr));
  EXPECT_FALSE(rig.push(to_buffer(kHdr.encode(flat(kHdr, 100)), kHdr)));
  EXPECT_TRUE(says_once(rig.log().errors(), "libnvdsbufferpool.so"));
}

TEST(NvmmCaps, OutputIsNvmmOnlyForNvmmInputOrIfNothingElseIsTaken) {
  const auto chosen = [](const Video& input, const std::string& downstream) {
    const Caps caps(gst_caps_from_string(input.caps().c_str()));
    const Caps allowed =
        tonemap::gst::opposite_caps(GST_PAD_SINK, caps.get(), Caps(gst_caps_from_string(downstream.c_str())).get());
    const tonemap::gst::VideoCaps parsed = tonemap::gst::parse_caps(caps.get(), "frame");
    const tonemap::Framing whole{{0, 0, input.width, input.height}};
    return tonemap::gst::memory_of(
        tonemap::gst::choose_output_caps(caps.get(), parsed, allowed.get(), {read_input(parsed, {})}, whole).get());
  };
  Video in_cuda = kHdr;
  in_cuda.on_device = true;
  for (const Video& input : {kHdr, in_cuda}) {
    EXPECT_EQ(chosen(input, kNvmm + ";video/x-raw,width=20"), Memory::kSystem);
    EXPECT_EQ(chosen(input, kNvmm), Memory::kNvmm);
  }
  EXPECT_EQ(chosen(in_nvmm(kHdr), "video/x-raw;" + kNvmm), Memory::kNvmm);
  EXPECT_EQ(chosen(in_nvmm(kHdr), "video/x-raw;video/x-raw(memory:CUDAMemory)"), Memory::kCuda);
}

TEST(NvmmCaps, UpstreamIsOfferedNvmmOnlyIfItHasNothingElse) {
  const ObjectRef<GstElement> element = make_element("cudatonemap");
  const auto first_offer = [&](const std::string& upstream) {
    const Caps answer(gst_pad_query_caps(GST_BASE_TRANSFORM_SINK_PAD(element.get()),
                                         Caps(gst_caps_from_string(upstream.c_str())).get()));
    return tonemap::gst::memory_of(answer.get());
  };
  EXPECT_EQ(first_offer(kNvmm + ";video/x-raw"), Memory::kSystem);
  EXPECT_EQ(first_offer(kNvmm + ";video/x-raw,format=NV61"), Memory::kNvmm);
  EXPECT_EQ(first_offer(kNvmm), Memory::kNvmm);
}

// As nvvideoconvert does before system memory, this peer answers in NVMM only if it is offered nothing else.
TEST(NvmmCaps, DownstreamIsAskedForNvmmByItself) {
  using namespace tonemap::gst;
  const ObjectRef<GstPad> source(GST_PAD(gst_object_ref_sink(gst_pad_new("src", GST_PAD_SRC))));
  const ObjectRef<GstPad> peer(GST_PAD(gst_object_ref_sink(gst_pad_new("sink", GST_PAD_SINK))));
  ASSERT_EQ(gst_pad_link_full(source.get(), peer.get(), GST_PAD_LINK_CHECK_NOTHING), GST_PAD_LINK_OK);
  gst_pad_set_query_function(peer.get(), [](GstPad*, GstObject*, GstQuery* query) -> gboolean {
    GstCaps* filter = nullptr;
    gst_query_parse_caps(query, &filter);
    const Caps system(gst_caps_from_string("video/x-raw"));
    gst_query_set_caps_result(query, gst_caps_can_intersect(filter, system.get()) ? system.get() : filter);
    return TRUE;
  });
  for (const std::string memory : {"NVMM", "CUDAMemory", "SystemMemory"}) {
    const Caps input(gst_caps_from_string(("video/x-raw(memory:" + memory + "),format=NV12,width=64").c_str()));
    const Caps all = with_peers_nvmm(Caps(gst_caps_from_string("video/x-raw")).get(), source.get(), input.get());
    EXPECT_EQ(memory_of(all.get(), gst_caps_get_size(all.get()) - 1) == Memory::kNvmm, memory == "NVMM");
  }
}

}  // namespace
}  // namespace test::nvmm_test
