// Caps, and what else passes through with the frames.
#include <gst/video/video.h>

#include "core/format/pixel_format.h"
#include "tests/support/backends.h"
#include "tests/support/element/pipeline.h"

namespace test::negotiation_test {
namespace {

TEST_BOTH_BACKENDS(Negotiation);

const Video kHdr{"P010_10LE", 64, 36, kPq, "dv"};
const Video kSdr = kHdr.as("NV12");
const Video kFree{};

std::string field(const std::string& caps, const char* name) {
  const Structure fields(gst_structure_from_string(caps.c_str(), nullptr));
  const char* value = gst_structure_get_string(fields.get(), name);
  return value != nullptr ? std::string(value) : "";
}

std::string chosen(const Video& input, const std::string& properties = "", const char* downstream = "video/x-raw") {
  Rig rig("backend=cpu " + properties, input, kFree);
  gst_harness_set_sink_caps_str(rig.harness(), downstream);
  rig.push(to_buffer(input.encode(flat(input, 10)), input));
  const Caps caps(gst_pad_get_current_caps(rig.harness()->sinkpad));
  const GstStructure* fields = gst_caps_get_structure(caps.get(), 0);
  return std::string(gst_structure_get_string(fields, "format")) + " " +
         gst_structure_get_string(fields, "colorimetry");
}

TEST(FreeOutput, KeepsTheChromaLayoutAtEightBits) {
  for (const tonemap::PixelFormat& format : tonemap::pixel_formats()) {
    const Video input = kHdr.as(format.name, format.family == tonemap::Family::kRgb ? "sRGB" : "bt709");
    const std::string choice = chosen(input);
    const reference::Encoding output = input.as(choice.substr(0, choice.find(' '))).encoding();
    EXPECT_EQ(output.bits, 8) << format.name;
    if (format.family == tonemap::Family::kYuv && format.fourth == tonemap::Fourth::kAlpha) {
      // No YUV output has alpha. The two bits of Y410 are seldom more than padding.
      EXPECT_EQ(choice.substr(0, 4), input.format == "Y410" ? "Y444" : "RGBA");
      continue;
    }
    EXPECT_EQ(output.model, input.encoding().model) << format.name;
    EXPECT_EQ(output.chroma_step_x, input.encoding().chroma_step_x) << format.name;
    EXPECT_EQ(output.chroma_step_y, input.encoding().chroma_step_y) << format.name;
    EXPECT_EQ(output.alpha_bits > 0, input.encoding().alpha_bits > 0) << format.name;
  }
}

TEST(FreeOutput, LosesAsLittleAsDownstreamAllows) {
  EXPECT_EQ(chosen(kHdr), "NV12 bt709");
  EXPECT_EQ(chosen(kHdr.as("RGBA64_LE", kPqRgb)), "RGBA 1:1:5:1");
  EXPECT_EQ(chosen(kHdr, "", "video/x-raw,format={GRAY8,Y444,I420_10LE,I420}"), "I420 bt709");
  EXPECT_EQ(chosen(kHdr, "", "video/x-raw,format={GRAY8,BGRx}"), "BGRx 1:1:5:1");
  EXPECT_EQ(chosen(kHdr, "", "video/x-raw,colorimetry={bt2100-pq,bt709}"), "NV12 bt709");
  EXPECT_EQ(chosen(kHdr.as("ARGB64", kPqRgb), "", "video/x-raw,format={RGBx,BGRA}"), "BGRA 1:1:5:1");
  EXPECT_EQ(chosen(kHdr, "", "video/x-raw,format=RGB,colorimetry={1:1:1:1,sRGB}"), "RGB sRGB");
  EXPECT_EQ(chosen(kHdr.as("RGB", "sRGB"), "", "video/x-raw,format=NV12"), "NV12 2:3:7:1");
  EXPECT_EQ(chosen(kHdr.as("RGB", "sRGB"), "", "video/x-raw,format={RGBP,NV12}"), "NV12 2:3:7:1");
  EXPECT_EQ(chosen(kHdr, "", "video/x-raw,format=BGRP"), "BGRP 1:1:5:1");
  EXPECT_EQ(chosen(kHdr.as("A420"), "", "video/x-raw,format={Y444,RGBx,I420}"), "I420 bt709");
  EXPECT_EQ(chosen(kHdr.as("RGBA_F32LE", kLinearRgb)), "RGBA sRGB");
  EXPECT_EQ(chosen(kHdr.as("GRAY16_LE", ""), "", "video/x-raw,format={Y444,I420}"), "I420 2:3:7:1");
  EXPECT_EQ(chosen(kHdr.as("GRAY16_LE", ""), "palette=iron"), "RGBx sRGB");
}

// The RGB that a sink of `format` shows of a flat frame, with the colorimetry left free.
Rgb shown_in(const std::string& format, const Picture& codes, const Video& input, const std::string& properties) {
  Rig rig(properties, input, input.as(format, ""));
  const Buffer output = rig.push(to_buffer(codes, input));
  const Video negotiated = input.as(format, field(rig.output_caps(), "colorimetry"));
  const reference::Encoding encoding = negotiated.encoding();
  return reference::scaled(
      reference::signals_of(reference::values_of(to_picture(output.get(), negotiated), encoding), encoding).at(0, 0),
      255);
}

TEST_P(Negotiation, HdrOnlyMerelyExpandsTheRangeOfSdrForAnRgbSink) {
  for (const char* colorimetry : {"bt709", "bt601", "2:3:7:1"}) {
    const Video input = kSdr.as("NV12", colorimetry);
    Picture codes = input.encode(flat(input, 0));
    codes[0] = Plane(64, 36, 32);
    EXPECT_NEAR(shown_in("RGBA", codes, input, with("hdr-only=true"))[1], 19, 1) << colorimetry;
  }
}

TEST_P(Negotiation, EverySinkGetsTheSameLook) {
  const Scratch scratch;
  const std::string table = "lut-file=" + scratch.write("a.cube", "LUT_1D_SIZE 3\n0 0 0\n0.8 0.7 0.6\n1 1 1\n");
  for (const Video& input :
       {kHdr, kHdr.as("P010_10LE", kHlg), kSdr, kSdr.as("RGB", "sRGB"), kHdr.as("RGBA_F32LE", kLinearRgb)}) {
    for (const std::string& properties : {with(), with(table)}) {
      const Picture codes = input.encode(flat(input, 1));
      const Rgb rgb = shown_in("RGBA", codes, input, properties);
      const Rgb yuv = shown_in("NV12", codes, input, properties);
      for (int channel = 0; channel < 3; ++channel) EXPECT_NEAR(rgb[channel], yuv[channel], 2) << input.caps();
    }
  }
}

TEST_P(Negotiation, AnEncodedFileIsTaggedSdrAndHasNoHdrMetadata) {
  if (!ObjectRef<GstElementFactory>(gst_element_factory_find("x264enc"))) GTEST_SKIP() << "No H.264 encoder";
  const Scratch scratch;
  Pipeline encode(
      "videotestsrc num-buffers=3 ! "
      "video/x-raw,format=P010_10LE,colorimetry=bt2100-pq,content-light-level=(string)1000:400,"
      "mastering-display-info=(string)35400:14600:8500:39850:6550:2300:15635:16450:10000000:1 ! cudatonemap " +
      with() + " ! tee name=t ! queue ! x264enc tune=zerolatency ! matroskamux ! filesink location=" +
      scratch.path("a.mkv") + " t. ! queue" + kKeep);
  ASSERT_TRUE(encode.run());
  Pipeline read("filesrc location=" + scratch.path("a.mkv") + " ! matroskademux ! h264parse" + kKeep);
  ASSERT_TRUE(read.run());
  for (const Pipeline* pipeline : {&encode, &read}) {
    const std::string caps = tonemap::gst::to_string(gst_sample_get_caps(pipeline->samples().at(0).get()));
    EXPECT_EQ(field(caps, "colorimetry"), "bt709");
    EXPECT_EQ(field(caps, "mastering-display-info") + field(caps, "content-light-level"), "");
  }
}

TEST_P(Negotiation, HdrOnlyPassesSdrBuffersThemselves) {
  Rig rig(with("hdr-only=true"), kSdr, kFree);
  const auto passes = [&](const Video& video) {
    const Buffer input = to_buffer(video.encode(landscape(64, 36)), video);
    return rig.push(Buffer(gst_buffer_ref(input.get()))).get() == input.get();
  };
  EXPECT_TRUE(passes(kSdr));
  rig.renegotiate(kHdr, kFree);
  EXPECT_FALSE(passes(kHdr));
  EXPECT_EQ(field(rig.output_caps(), "colorimetry"), "bt709");
  rig.renegotiate(kSdr, kFree);
  EXPECT_TRUE(passes(kSdr));
  rig.set("hdr-only=false");
  EXPECT_FALSE(passes(kSdr));
  rig.set("hdr-only=true");
  EXPECT_TRUE(passes(kSdr));
  rig.set("input-colorimetry=bt2100-hlg");
  EXPECT_FALSE(passes(kSdr));
  EXPECT_TRUE(rig.log().errors().empty());
}

TEST_P(Negotiation, HdrOnlyMerelyConvertsSdrThatDownstreamCannotTake) {
  const Picture codes = kSdr.encode(landscape(64, 36));
  EXPECT_TRUE(render(codes, kSdr, kSdr.as("I420"), "hdr-only=true exposure=2") == codes);
}

TEST_P(Negotiation, HdrOnlyDithersItsConversionOnlyIfAsked) {
  const Video deep = kSdr.as("P010_10LE");
  Picture codes = deep.encode(flat(deep, 0));
  codes[0] = Plane(64, 36, 401);
  EXPECT_EQ(mean(render(codes, deep, kSdr, "hdr-only=true dither=false")[0]), 100);
  EXPECT_EQ(mean(render(codes, deep, kSdr, "hdr-only=true dither=true")[0]), 100.25);
}

TEST_P(Negotiation, InputColorimetryAndPaletteChangeWhilePlaying) {
  const Picture codes = kHdr.encode(landscape(64, 36));
  Rig rig(with(), kHdr.as("P010_10LE"), kSdr);
  rig.process(codes);
  rig.set("input-colorimetry=bt2100-pq");
  EXPECT_TRUE(rig.process(codes) == render(codes, kHdr, kSdr));

  const Video sensor = kHdr.as("GRAY16_LE", "");
  Rig thermal(with(), sensor, kFree);
  thermal.set("palette=turbo");
  EXPECT_TRUE(thermal.push(to_buffer(thermal_scene(64, 36, 100, 900), sensor)));
  EXPECT_EQ(field(thermal.output_caps(), "format"), "RGBx");
}

TEST_P(Negotiation, CapsThatCannotWorkGetAnErrorThatSaysWhy) {
  for (const auto& [input, output, cause] : std::vector<std::array<std::string, 3>>{
           {"format=NV12,width=16386,height=2", "", "16384"},
           {"format=NV12,width=2,height=16386", "", "16384"},
           {"format=NV12,colorimetry=(string)2:3:9:1", "", "log100"},
           {"format=NV12", ",format=NV12,colorimetry=(string)1:3:56:14", "\"1:3:56:14\" is not a colorimetry"},
           {"format=NV12", ",format=NV12,colorimetry=bt2100-pq", "10 bits or more"}}) {
    Pipeline pipeline("videotestsrc num-buffers=3 ! video/x-raw," + input + " ! cudatonemap " + with() +
                      " ! video/x-raw" + output + " ! fakesink");
    EXPECT_FALSE(pipeline.run());
    EXPECT_TRUE(says_once(pipeline.log().errors(), cause));
  }
  Rig nonsense(with(), {.format = "NV12", .colorimetry = "", .more_fields = ",colorimetry=(string)9:9:99:99"}, kFree);
  EXPECT_TRUE(says_once(nonsense.log().errors(), "\"9:9:99:99\" is not a colorimetry"));
  Rig unknown(with(), {"AYUV"}, kFree);
  EXPECT_TRUE(says_once({unknown.log().warnings().at(0)}, "put videoconvert before"));
}

TEST_P(Negotiation, AShortBufferIsAnErrorAndAWholeOneStillWorks) {
  for (const Video& input : {kHdr, kHdr.as("I420"), kHdr.as("RGBA_F32LE", kLinearRgb), Video{"v210", 48, 4}}) {
    for (const int padding_bytes : {0, 8}) {
      const Picture codes = input.encode(flat(input, 50));
      Rig rig(with(), input, input.as("NV12"));
      Buffer buffer = to_buffer(codes, input, Layout(input, padding_bytes));
      gst_buffer_set_size(buffer.get(),
                          static_cast<gssize>(gst_buffer_get_size(buffer.get())) - (padding_bytes == 0 ? 1 : 80));
      EXPECT_FALSE(rig.push(std::move(buffer)));
      EXPECT_TRUE(says_once(rig.log().errors(), "is too short for"));
      EXPECT_GT(mean(rig.process(codes)[0]), 100);
    }
  }
}

TEST_P(Negotiation, AMeteringRegionOutsideTheFrameGivesOneWarningAndTheWholeFrame) {
  const Video larger{"P010_10LE", 128, 72, kPq};
  Rig rig(with("metering-region=<64,0,10,10>"), larger, larger.as("NV12"));
  rig.process(landscape(128, 72));
  EXPECT_TRUE(rig.log().warnings().empty());
  rig.renegotiate(kHdr, kSdr);
  for (int frame = 0; frame < 3; ++frame) {
    EXPECT_TRUE(rig.process(landscape(64, 36)) == render(landscape(64, 36), kHdr, kSdr));
  }
  EXPECT_TRUE(says_once(rig.log().warnings(), "metering-region lies outside"));
}

TEST_P(Negotiation, TimestampsFlagsAndMetasComeThrough) {
  Rig rig(with(), kHdr, kSdr);
  Buffer input = to_buffer(kHdr.encode(flat(kHdr, 50)), kHdr, Layout(kHdr, 16));
  GST_BUFFER_DURATION(input.get()) = 1234;
  GST_BUFFER_OFFSET(input.get()) = 77;
  GST_BUFFER_FLAG_SET(input.get(), GST_BUFFER_FLAG_MARKER | static_cast<unsigned>(GST_VIDEO_BUFFER_FLAG_TFF));
  gst_buffer_add_video_region_of_interest_meta(input.get(), "face", 1, 2, 3, 4);
  const std::array<guint8, 3> caption{0xFC, 0x80, 0x80};
  gst_buffer_add_video_caption_meta(input.get(), GST_VIDEO_CAPTION_TYPE_CEA708_RAW, caption.data(), caption.size());
  const tonemap::gst::MiniRef<GstVideoOverlayComposition> overlay(gst_video_overlay_composition_new(nullptr));
  gst_buffer_add_video_overlay_composition_meta(input.get(), overlay.get());

  rig.process(flat(kHdr, 50));
  const Buffer output = rig.push(std::move(input));
  EXPECT_EQ(GST_BUFFER_PTS(output.get()), GST_SECOND / 30);
  EXPECT_EQ(GST_BUFFER_DURATION(output.get()), 1234U);
  EXPECT_EQ(GST_BUFFER_OFFSET(output.get()), 77U);
  EXPECT_TRUE(GST_BUFFER_FLAG_IS_SET(output.get(), GST_BUFFER_FLAG_MARKER));
  EXPECT_TRUE(GST_BUFFER_FLAG_IS_SET(output.get(), GST_VIDEO_BUFFER_FLAG_TFF));
  for (const GType api : {GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE, GST_VIDEO_CAPTION_META_API_TYPE,
                          GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE}) {
    EXPECT_EQ(gst_buffer_get_n_meta(output.get(), api), 1U) << g_type_name(api);
  }
  const GstVideoMeta* layout = gst_buffer_get_video_meta(output.get());
  EXPECT_TRUE(layout == nullptr || layout->format == GST_VIDEO_FORMAT_NV12);
}

TEST_P(Negotiation, UntimedFramesStraightFromAFileComeThrough) {
  const Scratch scratch;
  const Picture codes = kHdr.encode(landscape(64, 36));
  const Bytes bytes = pack(codes, kHdr, Layout(kHdr));
  const std::string frame(bytes.begin(), bytes.end());
  Pipeline pipeline("filesrc blocksize=" + std::to_string(frame.size()) +
                    " location=" + scratch.write("a.yuv", frame + frame) + " ! " + kHdr.caps() + " ! cudatonemap " +
                    with() + " ! " + kSdr.caps() + kKeep);
  ASSERT_TRUE(pipeline.run());
  const auto samples = pipeline.samples();
  ASSERT_EQ(samples.size(), 2U);
  EXPECT_TRUE(to_picture(gst_sample_get_buffer(samples[1].get()), kSdr) == render(codes, kHdr, kSdr));
}

TEST_P(Negotiation, ItAddsNoLatencyAndDropsLateFrames) {
  Rig rig(with(), kHdr, kSdr);
  gst_harness_set_upstream_latency(rig.harness(), 33 * GST_MSECOND);
  EXPECT_EQ(gst_harness_query_latency(rig.harness()), 33 * GST_MSECOND);
  const Picture codes = kHdr.encode(flat(kHdr, 50));
  EXPECT_TRUE(rig.push(to_buffer(codes, kHdr)));
  gst_harness_push_upstream_event(rig.harness(), gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, 50 * GST_MSECOND, 0));
  EXPECT_FALSE(rig.push(to_buffer(codes, kHdr)));
  EXPECT_TRUE(rig.push(to_buffer(codes, kHdr)));
}

}  // namespace
}  // namespace test::negotiation_test
