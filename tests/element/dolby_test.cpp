// Dolby Vision profiles 5 and 8.4, from the RPU's bits to the picture.
#include "core/format/rpu.h"
#include "gst/dolby/dolby_meta.h"
#include "tests/reference/tonemapper.h"
#include "tests/support/backends.h"
#include "tests/support/element/pipeline.h"
#include "tests/support/faults.h"
#include "tests/support/rpu_writer.h"

namespace test::dolby_test {
namespace {

using tonemap::DolbyMetadata;
using tonemap::RpuParser;
using tonemap::SharedDolby;
using tonemap::gst::colors_of;

TEST_BOTH_BACKENDS(Dolby);

DolbyMetadata parsed(const Rpu& rpu, RpuParser& parser) {
  const std::optional<DolbyMetadata> metadata = parser.parse(rpu.bytes());
  if (!metadata) throw std::runtime_error("It is not of profile 5");
  return *metadata;
}

DolbyMetadata parsed(const Rpu& rpu) {
  RpuParser parser;
  return parsed(rpu, parser);
}

TEST(RpuParser, RemembersCurvesByTheirIdAndTheLatestColour) {
  const Rpu first{.content = drawn_dolby(3, true), .curve_id = 15};
  Rpu second{.content = drawn_dolby(4, false), .curve_id = 2};
  second.content.offset[0] = 0.0625;
  RpuParser parser;
  EXPECT_THROW(parsed({.curve_id = 15, .reuses_curves = true}, parser), std::runtime_error);
  EXPECT_THROW(parsed({.reuses_color = true}, parser), std::runtime_error);
  parsed(first, parser);
  parsed(second, parser);
  const DolbyMetadata reused = parsed({.curve_id = 15, .reuses_curves = true, .reuses_color = true}, parser);
  EXPECT_TRUE(reused.curves == parsed(first).curves);
  EXPECT_TRUE(reused.color == parsed(second).color);
}

TEST(RpuParser, SkipsWhatItDoesNotNeed) {
  const reference::Dolby content = drawn_dolby(7, true);
  EXPECT_TRUE(parsed({.content = content, .has_residual = true}) == parsed({content}));
  Bytes padded = Rpu{content}.bytes();
  padded.resize(padded.size() + 2);
  EXPECT_TRUE(RpuParser().parse(padded) == parsed({content}));
  EXPECT_FALSE(RpuParser().parse(Rpu{.profile = 1}.bytes()));
}

TEST(RpuParser, RefusesEveryCutAndEveryFlippedBit) {
  const Bytes whole = Rpu{drawn_dolby(5, true)}.bytes();
  for (std::size_t index = 0; index < whole.size(); ++index) {
    EXPECT_THROW(RpuParser().parse(std::span(whole).first(index)), std::runtime_error) << index;
    Bytes flipped = whole;
    flipped[index] ^= 1U << (index % 8);
    EXPECT_THROW(RpuParser().parse(flipped), std::runtime_error) << index;
  }
}

TEST(RpuParser, RefusesCountsOutOfRangeUnderAGoodCrc) {
  std::vector<Rpu> bad{{}, {}, {}, {}, {}, {.fraction_bits = 12}, {.fraction_bits = 33}, {.curve_id = 16}};
  bad[0].content.curves[0] = {{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, std::vector<reference::Piece>(9)};
  bad[1].content.curves[1] = {{1000, 1500}};
  bad[2].content.curves[1].pieces[0] = {{0, 1, 0, 0}};
  bad[3].content.curves[2].pieces[0] = {std::vector<double>(29), true};
  bad[4].content.curves[2].pieces[0] = {{0, 1e9}};
  for (const Rpu& rpu : bad) EXPECT_THROW(parsed(rpu), std::runtime_error) << &rpu - bad.data();
  Bytes payload = Rpu{}.payload();
  payload.resize(payload.size() / 2);
  EXPECT_THROW(RpuParser().parse(sealed(payload)), std::runtime_error);
}

TEST_P(Dolby, PolynomialsAndMmrMatchTheReference) {
  for (unsigned seed = 0; seed < 16; ++seed) {
    Video input{seed % 4 < 2 ? "P010_10LE" : "I420_10LE", seed % 3 == 0 ? 75 : 96, 54, "1:6:14:7", "mpeg2"};
    input.is_dolby = true;
    input.on_device = GetParam() == "cuda";
    const Picture codes = input.encode(landscape(input.width, input.height, seed));
    for (const Video& output : {input.as("NV12"), input.as("P010_10LE", kPq), input.as("RGBA", "sRGB")}) {
      const std::string properties = with("adaptation-time=0");
      Direct engine(properties, input, output);
      // The second frame has other curves.
      for (const unsigned scene : {seed, seed + 101}) {
        reference::Options options(properties);
        options.dolby = drawn_dolby(scene, scene % 2 == 0);
        // Chroma of two pieces takes the general form of MMR.
        if (scene % 4 == 2) {
          options.dolby->curves[1] = {{10, 500, 1000},
                                      {options.dolby->curves[1].pieces[0], options.dolby->curves[1].pieces[0]}};
        }
        const DolbyMetadata metadata = parsed({.content = *options.dolby, .fraction_bits = 20 + (seed % 13)});
        engine.set(metadata);
        const Picture wanted = reference::Tonemapper(input.encoding(), output.encoding(), options).process(codes);
        EXPECT_TRUE(matches(engine.process(codes), {wanted}, output)) << scene << " " << output.format;
      }
    }
  }
}

// An RPU that makes every pixel the grey of this full-range PQ code.
Rpu grey_rpu(double code) {
  Rpu rpu;
  for (int index = 0; index < 3; ++index) {
    rpu.content.curves.at(index).pieces[0] = {{index == 0 ? code / 1023 : 0.5, 0}};
  }
  return rpu;
}

class Parser {
 public:
  Parser(const std::string& caps, int length_bytes) : length_bytes_(length_bytes) {
    gst_element_set_bus(harness_->element, log.bus());
    gst_harness_set_src_caps_str(harness_.get(), ("video/x-h265,alignment=au," + caps).c_str());
  }

  // The metadata of a frame with this RPU, or with none if it is empty.
  SharedDolby pass(const Bytes& rpu) {
    Bytes frame = nal_unit(1, {0x7C, 1, 0x19, 0x80}, length_bytes_);
    if (!rpu.empty()) std::ranges::copy(nal_unit(kRpuNalType, rpu, length_bytes_), std::back_inserter(frame));
    const Buffer passed(gst_harness_push_and_pull(harness_.get(), gst_buffer_new_memdup(frame.data(), frame.size())));
    EXPECT_EQ(bytes_of(passed.get()), frame);
    return colors_of(passed.get()).dolby;
  }

  BusLog log{ObjectRef<GstBus>(gst_bus_new())};

 private:
  std::unique_ptr<GstHarness, tonemap::gst::Free<gst_harness_teardown>> harness_{gst_harness_new("dolbyrpuparse")};
  int length_bytes_;
};

TEST(RpuElement, ReadsEveryStreamFormatAndLeavesOtherProfilesAlone) {
  const std::string two_byte_lengths = "stream-format=hev1,codec_data=(buffer)01" + std::string(40, '0') + "0d00";
  for (const auto& [caps, length_bytes] : {std::pair<std::string, int>{"stream-format=byte-stream", 0},
                                           {"stream-format=hvc1", 4},
                                           {two_byte_lengths, 2}}) {
    Parser parser(caps, length_bytes);
    EXPECT_FALSE(parser.pass({}));
    EXPECT_FALSE(parser.pass(Rpu{.profile = 1}.bytes()));
    const SharedDolby metadata = parser.pass(grey_rpu(300).bytes());
    EXPECT_TRUE(metadata && *metadata == parsed(grey_rpu(300))) << caps;
    EXPECT_TRUE(parser.log.warnings().empty());
  }
}

TEST(RpuElement, Profile8IsAttachedUnlessItsBaseLayerIsPq) {
  const Bytes rpu = Rpu{.content = drawn_dolby(1, true), .profile = 1}.bytes();
  Parser phone("stream-format=byte-stream,colorimetry=bt2100-hlg", 0);
  const SharedDolby good = phone.pass(rpu);
  ASSERT_TRUE(good);
  EXPECT_EQ(phone.pass({}), good);
  EXPECT_TRUE(says_once(phone.log.warnings(), "missing"));
  EXPECT_FALSE(Parser("stream-format=byte-stream,colorimetry=bt2100-pq", 0).pass(rpu));
  EXPECT_FALSE(RpuParser().parse(Rpu{.content = drawn_dolby(1, true), .profile = 1, .has_residual = true}.bytes()));
}

TEST(RpuElement, AMissingCutOrCorruptRpuWarnsOnceAndTheLastGoodOneHolds) {
  const Bytes next = grey_rpu(400).bytes();
  Bytes corrupt = next;
  corrupt[20] ^= 0x10U;
  for (const auto& [bad, cause] :
       {std::pair{Bytes{}, "missing"}, {Bytes(next.begin(), next.end() - 9), "cut short"}, {corrupt, "CRC"}}) {
    Parser parser("stream-format=byte-stream", 0);
    const SharedDolby good = parser.pass(grey_rpu(300).bytes());
    for (int frame = 0; frame < 3; ++frame) EXPECT_EQ(parser.pass(bad), good);
    EXPECT_TRUE(says_once(parser.log.warnings(), cause));
    EXPECT_TRUE(*parser.pass(next) == parsed(grey_rpu(400)));
  }
}

TEST_P(Dolby, UntaggedInputWithNoParserNamesIt) {
  const Video input{"I420_10LE", 64, 36, "1:0:0:0"};
  Rig rig(with(), input, input.as("NV12"));
  rig.process(flat(input, 10));
  EXPECT_TRUE(says_once(rig.log().warnings(), "looks like Dolby Vision profile 5"));
  EXPECT_TRUE(says_once(rig.log().warnings(), "dolbyrpuparse"));
}

Buffer with_rpu(const Video& video, const Rpu& rpu) {
  Buffer frame = to_buffer(video.encode(flat(video, 50)), video);
  tonemap::gst::attach_colors(frame.get(), {std::make_shared<const DolbyMetadata>(parsed(rpu))});
  return frame;
}

TEST_P(Dolby, Profile5ThatWasConvertedToRgbNamesTheCause) {
  const Video input{"RGBA64_LE", 64, 36, "sRGB"};
  Rig rig(with(), input, input.as("NV12"));
  for (int frame = 0; frame < 2; ++frame) rig.push(with_rpu(input, grey_rpu(300)));
  EXPECT_TRUE(says_once(rig.log().warnings(), "profile 5 has been converted to RGBA64_LE"));
}

TEST_P(Dolby, Profile8IsReshapedOverHlgOnlyAndOnceItsRpuHasCome) {
  Rpu rpu = grey_rpu(300);
  rpu.profile = 1;
  for (const std::string base_layer : {kHlg, kPq}) {
    const Video input{"P010_10LE", 64, 36, base_layer};
    const Video output = input.as("RGB10A2_LE", kPqRgb);
    Rig rig(with("method=none target-peak=10000"), input, output);
    const double unshaped = 1023 * reference::pq_signal(50);
    EXPECT_NEAR(rig.process(flat(input, 50))[1].at(8, 8), unshaped, 1);
    EXPECT_NEAR(to_picture(rig.push(with_rpu(input, rpu)).get(), output)[1].at(8, 8),
                base_layer == kHlg ? 300 : unshaped, 1);
    EXPECT_TRUE(rig.log().warnings().empty());
  }
}

double code_at(GstClockTime timestamp) { return 200 + static_cast<double>(timestamp / GST_MSECOND % 499); }

GstPadProbeReturn add_rpu(GstPad* /*pad*/, GstPadProbeInfo* info, gpointer /*unused*/) {
  const Bytes unit = nal_unit(kRpuNalType, grey_rpu(code_at(GST_BUFFER_PTS(info->data))).bytes());
  info->data = gst_buffer_append(GST_BUFFER(info->data), gst_buffer_new_memdup(unit.data(), unit.size()));
  return GST_PAD_PROBE_OK;
}

// The clip has B-frames, so the decoder reorders them.
TEST_P(Dolby, EachFrameKeepsItsOwnRpuThroughADecoderAndSeeks) {
  const std::string decoder = GetParam() == "cuda" ? "nvh265dec" : "avdec_h265";
  if (!ObjectRef<GstElementFactory>(gst_element_factory_find(decoder.c_str()))) GTEST_SKIP() << "No " << decoder;
  Pipeline pipeline("filesrc location=" + source_path("tests/data/ball-pq.mp4") +
                    " ! qtdemux ! h265parse ! video/x-h265,stream-format=byte-stream ! dolbyrpuparse name=parser ! " +
                    decoder + " ! cudatonemap " + with("method=none target-peak=10000 hdr-only=true") +
                    " ! video/x-raw,format=RGB10A2_LE,colorimetry=1:1:14:7" + kKeep);
  gst_pad_add_probe(ObjectRef<GstPad>(gst_element_get_static_pad(pipeline.element("parser").get(), "sink")).get(),
                    GST_PAD_PROBE_TYPE_BUFFER, add_rpu, nullptr, nullptr);
  for (const GstClockTime start : std::array<GstClockTime, 3>{0, 150 * GST_MSECOND, 0}) {
    if (GST_STATE(pipeline.get()) == GST_STATE_PLAYING) {
      ASSERT_TRUE(gst_element_seek_simple(pipeline.get(), GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, start));
    }
    ASSERT_TRUE(pipeline.run());
    const auto samples = pipeline.samples();
    ASSERT_GT(samples.size(), 2U);
    // A seek may clip the first frame's time.
    for (const auto& sample : std::span(samples).subspan(start == 0 ? 0 : 1)) {
      GstBuffer* buffer = gst_sample_get_buffer(sample.get());
      EXPECT_NEAR(to_picture(buffer, {"RGB10A2_LE", 320, 182})[1].at(160, 90), code_at(GST_BUFFER_PTS(buffer)), 1);
      EXPECT_FALSE(colors_of(buffer).dolby);
    }
  }
  EXPECT_TRUE(pipeline.log().warnings().empty());
}

// The first frames of the stored clip, without its tags, and with `unit` at the end of each.
std::string clip_with(const Bytes& unit, const Scratch& scratch) {
  Pipeline pipeline("filesrc location=" + source_path("tests/data/ball-pq.mp4") +
                    " ! qtdemux ! h265parse ! video/x-h265,stream-format=byte-stream,alignment=au" + kKeep);
  EXPECT_TRUE(pipeline.run());
  std::string stream;
  for (const auto& sample : pipeline.samples()) {
    for (const Bytes& part : {bytes_of(gst_sample_get_buffer(sample.get())), unit}) {
      stream.append(part.begin(), part.end());
    }
  }
  return scratch.write("clip.h265", stream);
}

// Each run is a process of its own, as ranks last as long as that.
TEST(DolbyExample, DecodebinPlugsTheParserBesideTheElementUnlessTheUserHasSetItsRank) {
  const Scratch scratch;
  const std::string clip = clip_with(nal_unit(kRpuNalType, grey_rpu(300).bytes()), scratch);
  const auto is_plugged = [&](const std::string& ranks, const std::string& decoder, const std::string& filter) {
    const Outcome outcome =
        run_program({"sh", "-c",
                     "GST_PLUGIN_FEATURE_RANK=" + ranks + " gst-launch-1.0 -v filesrc location=" + clip + " ! " +
                         decoder + " ! " + filter + " ! fakesink"});
    EXPECT_EQ(outcome.status, 0) << outcome.output;
    return outcome.output.find("GstDolbyRpuParse") != std::string::npos;
  };
  EXPECT_TRUE(is_plugged("", "decodebin", "cudatonemap"));
  EXPECT_TRUE(is_plugged("", "decodebin3", "cudatonemap"));
  EXPECT_FALSE(is_plugged("", "decodebin", "identity"));
  EXPECT_FALSE(is_plugged("dolbyrpuparse:0", "decodebin", "cudatonemap"));
  EXPECT_TRUE(is_plugged("dolbyrpuparse:400", "decodebin", "identity"));
}

// An encoder writes the first caps into its header, so they must already be those of the picture.
TEST_P(Dolby, TheFirstCapsOfPqOutputHaveThePicturesPeak) {
  if (!ObjectRef<GstElementFactory>(gst_element_factory_find("avdec_h265"))) GTEST_SKIP() << "No avdec_h265";
  const Scratch scratch;
  Pipeline pipeline("filesrc location=" + clip_with(nal_unit(kRpuNalType, grey_rpu(700).bytes()), scratch) +
                    " ! h265parse ! dolbyrpuparse ! avdec_h265 ! capssetter caps=video/x-raw,colorimetry=1:0:0:0"
                    " ! cudatonemap name=mapper " +
                    with() + " ! video/x-raw,format=I420_10LE,colorimetry=bt2100-pq" + kKeep);
  std::vector<std::string> levels;
  gst_pad_add_probe(
      ObjectRef<GstPad>(gst_element_get_static_pad(pipeline.element("mapper").get(), "src")).get(),
      GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
      [](GstPad* /*pad*/, GstPadProbeInfo* info, gpointer seen) {
        GstCaps* caps = nullptr;
        if (GST_EVENT_TYPE(info->data) != GST_EVENT_CAPS) return GST_PAD_PROBE_OK;
        gst_event_parse_caps(GST_EVENT(info->data), &caps);
        static_cast<std::vector<std::string>*>(seen)->emplace_back(
            gst_structure_get_string(gst_caps_get_structure(caps, 0), "content-light-level"));
        return GST_PAD_PROBE_OK;
      },
      &levels, nullptr);
  ASSERT_TRUE(pipeline.run());
  EXPECT_EQ(levels.at(0), "1000:0");
}

TEST(DolbyExample, HlgThatOnlyAnSeiSignalsIsHlg) {
  const Scratch scratch;
  const auto mapped = [&](const std::string& signalling) {
    const Outcome outcome =
        run_program({"sh", "-c",
                     "ffmpeg -v error -y -f lavfi -i testsrc=size=128x96:duration=0.2 -pix_fmt yuv420p10le -c:v libx265"
                     " -x265-params log-level=none:colorprim=bt2020:colormatrix=bt2020nc:" +
                         signalling +
                         " in.mp4 && gst-launch-1.0 -q filesrc location=in.mp4 ! decodebin ! cudatonemap backend=cpu ! "
                         "checksumsink"},
                    scratch.path());
    EXPECT_EQ(outcome.status, 0) << outcome.output;
    return outcome.output;
  };
  if (!has_program("ffmpeg")) GTEST_SKIP() << "No FFmpeg";
  const std::string hlg = mapped("transfer=arib-std-b67");
  EXPECT_EQ(mapped("transfer=bt2020-10:atc-sei=18"), hlg);
  EXPECT_NE(mapped("transfer=bt2020-10"), hlg);
}

#if TONEMAP_HAS_CUDA
using GpuDolby = OnGpu;

TEST_F(GpuDolby, NewCurvesAreUploadedAfterAFrameThatFailed) {
  Video input{"P010_10LE", 64, 36, "1:6:14:7", "mpeg2"};
  input.is_dolby = true;
  const Video output = input.as("NV12");
  const Scratch scratch;
  const std::string table = "lut-file=" + scratch.write("a.cube", "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n");
  const DolbyMetadata dim = parsed(grey_rpu(300));
  const DolbyMetadata bright = parsed(grey_rpu(500));
  Direct engine("backend=cuda method=none", input, output);
  engine.set(dim);
  const double before = mean(engine.process(flat(input, 10))[0]);
  engine.set(table);
  engine.set(bright);
  {
    const Faults faults(Calls::kDeviceAllocations, 1);
    EXPECT_THROW(engine.process(flat(input, 10)), tonemap::DeviceError);
  }
  EXPECT_GT(mean(engine.process(flat(input, 10))[0]), before + 50);
}
#endif

}  // namespace
}  // namespace test::dolby_test
