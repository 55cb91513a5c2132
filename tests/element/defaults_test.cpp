// What the element does with no property set, and with hdr-only.
#include "gst/memory/video_frame.h"
#include "gst/nvmm/nvmm_caps.h"
#include "tests/support/backends.h"

namespace test::defaults_test {
namespace {

TEST_BOTH_BACKENDS(Defaults);

const Video kSdr{"I420", 96, 64};
const Video kFree{};

Picture dim_scene(const Video& video) { return video.encode(dimmed(landscape(video.width, video.height), 0.2)); }

Picture from_file(const Picture& codes, const Video& input, const Video& output, const std::string& properties) {
  return Rig(properties, input, output, Source::kFile).process(codes);
}

bool holds(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

TEST_P(Defaults, AnSdrFileKeepsItsCodesWhateverItsTags) {
  for (const std::string colorimetry : {"bt709", "bt601", "2:3:7:1", "1:4:0:0", "2:4:5:3", ""}) {
    const Video input = kSdr.as("I420", colorimetry);
    Rig rig(with(), input, kFree, Source::kFile);
    const Buffer output = rig.push(to_buffer(dim_scene(input), input));
    EXPECT_TRUE(to_picture(output.get(), input) == dim_scene(input)) << colorimetry;
    EXPECT_TRUE(rig.log().warnings().empty());
  }
}

TEST_P(Defaults, SdrIsLiftedFromACameraOrIfItsCurveIsTuned) {
  const Picture codes = dim_scene(kSdr);
  const Picture lifted = from_file(codes, kSdr, kSdr, with("method=adaptive"));
  EXPECT_GT(mean(lifted[0]), mean(codes[0]) + 5);
  EXPECT_TRUE(Rig(with(), kSdr, kSdr, Source::kCamera).process(codes) == lifted);
  for (const std::string tuning : {"strength=0.9", "max-gain=5", "local-contrast=0.5", "dehaze=0.1"}) {
    EXPECT_TRUE(from_file(codes, kSdr, kSdr, with(tuning)) ==
                from_file(codes, kSdr, kSdr, with("method=adaptive " + tuning)))
        << tuning;
  }
}

TEST_P(Defaults, CorrectionsFiltersAndTablesStillApplyToAnSdrFile) {
  const Scratch scratch;
  const Picture codes = dim_scene(kSdr);
  for (const std::string& properties : {std::string("exposure=1"), std::string("saturation=0"), std::string("blur=2"),
                                        "lut-file=" + scratch.write("a.cube", "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n")}) {
    const Picture picture = from_file(codes, kSdr, kSdr, with(properties));
    EXPECT_FALSE(picture == codes) << properties;
    EXPECT_TRUE(picture == from_file(codes, kSdr, kSdr, with("method=none " + properties))) << properties;
  }
}

TEST_P(Defaults, TuningTheCurveWhilePlayingStartsAndStopsTheLift) {
  const Video input = kSdr.as("I420", "bt601");
  const Picture codes = dim_scene(input);
  Rig rig(with(), input, kFree, Source::kFile);
  const auto luma = [&] { return mean(to_picture(rig.push(to_buffer(codes, input)).get(), input)[0]); };
  EXPECT_EQ(luma(), mean(codes[0]));
  rig.set("max-gain=8");
  EXPECT_GT(luma(), mean(codes[0]) + 5);
  rig.set("max-gain=4");
  EXPECT_EQ(luma(), mean(codes[0]));
}

TEST_P(Defaults, SdrThatIsLeftAloneIsRetaggedAndNotConverted) {
  for (const std::string properties : {"", "hdr-only=true"}) {
    const Video srgb = kSdr.as("I420", "2:3:7:1");
    Picture grey = srgb.encode(flat(srgb, 0));
    grey[0] = Plane(96, 64, 43);
    EXPECT_EQ(mean(from_file(grey, srgb, kSdr, with(properties))[0]), 43);

    const Video sd = kSdr.as("Y444", "bt601");
    const Picture green{Plane(96, 64, 118), Plane(96, 64, 89), Plane(96, 64, 72)};  // 30, 180, 40 by BT.601
    const Picture rgb = from_file(green, sd, sd.as("RGB", ""), with(properties));
    for (int channel = 0; const double code : {30, 180, 40}) EXPECT_NEAR(mean(rgb.at(channel++)), code, 1);
  }
}

TEST_P(Defaults, HdrOnlyWarnsOnceThatItLeavesATableOut) {
  const Scratch scratch;
  const std::string table = "lut-file=" + scratch.write("a.cube", "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n");
  for (const Video& output : {kFree, kSdr.as("NV12")}) {
    Rig rig(with("hdr-only=true " + table), kSdr, output);
    for (int frame = 0; frame < 3; ++frame) rig.push(to_buffer(dim_scene(kSdr), kSdr));
    EXPECT_TRUE(says_once(rig.log().warnings(), "lut-file is ignored"));
  }
}

TEST_P(Defaults, OnlyUntagged420IsSuspectedOfDolbyVision) {
  for (const std::string format : {"I422_10LE", "I420_10LE"}) {
    const Video input = kSdr.as(format, "");
    Rig rig(with(), input, kSdr);
    rig.process(flat(input, 10));
    ASSERT_TRUE(says_once(rig.log().warnings(), "input-colorimetry"));
    EXPECT_EQ(holds(rig.log().warnings()[0], "Dolby"), format == "I420_10LE");
  }
}

TEST_P(Defaults, ACropOutlivesAnInputThatShrinks) {
  const Video large = kSdr.sized(640, 360);
  Rig rig(with("crop=<100,100,400,200>"), large, kFree, Source::kFile);
  ASSERT_TRUE(rig.push(to_buffer(dim_scene(large), large)));
  const Video small = kSdr.sized(320, 180);
  rig.renegotiate(small, kFree);
  for (int frame = 0; frame < 3; ++frame) {
    const Buffer output = rig.push(to_buffer(dim_scene(small), small));
    ASSERT_TRUE(output);
    EXPECT_EQ(to_picture(output.get(), kSdr.sized(220, 80))[0].at(7, 9), dim_scene(small)[0].at(107, 109));
  }
  EXPECT_TRUE(says_once(rig.log().warnings(), "reaches outside"));
  EXPECT_TRUE(rig.log().errors().empty());
}

// GStreamer's own converter is the judge, as it reads a row of chroma that a progressive frame does not have.
TEST_P(Defaults, InterlacedWhiteIsWhiteToItsLastRowOverPoisonedMemory) {
  for (const std::string format : {"I420", "NV12", "I420_10LE"}) {
    for (const int rows : {2, 5, 6, 7, 8, 270}) {
      Video input = kSdr.sized(32, 540);
      input.interlaced = true;
      const Video output = input.as(format).sized(32, rows);
      Rig rig(with("add-borders=false"), input, output, Source::kFile);
      const Buffer white = to_buffer(input.encode(flat(input, kWhiteNits)), input);
      rig.push(Buffer(gst_buffer_copy(white.get())));
      const Buffer poisoned(gst_buffer_new_allocate(nullptr, output.info().size, nullptr));
      gst_buffer_memset(poisoned.get(), 0, 0x10, output.info().size);
      ASSERT_EQ(rig.transform_into(white.get(), poisoned.get()), GST_FLOW_OK);
      const GstVideoInfo info = output.info();
      tonemap::gst::VideoFrame frame(poisoned.get(), info, GST_MAP_READ);
      std::array<std::uint8_t, std::size_t{32} * 8> ayuv{};
      const std::size_t bytes = format == "I420_10LE" ? 2 : 1;
      for (int y = 0; y < rows; ++y) {
        info.finfo->unpack_func(info.finfo, GST_VIDEO_PACK_FLAG_INTERLACED, ayuv.data(), frame.get()->data, info.stride,
                                0, y, 32);
        ASSERT_EQ(ayuv.at((3 * bytes) - 1), 128) << y << " of " << output.caps();
        ASSERT_EQ(ayuv.at((4 * bytes) - 1), 128) << y << " of " << output.caps();
      }
    }
  }
}

TEST_P(Defaults, APointerReachesTheSourceWhereItPoints) {
  const Video input = kSdr.sized(640, 360);
  for (const auto& [properties, width, height, x, y] : {std::tuple{"", 320, 180, 320.0, 180.0},
                                                        {"crop=<40,20,320,180>", 320, 180, 200.0, 110.0},
                                                        {"video-direction=90r", 360, 640, 90.0, 200.0}}) {
    Rig rig(with(properties), input, input.sized(width, height));
    rig.process(flat(input, 10));
    gst_harness_push_upstream_event(rig.harness(), gst_navigation_event_new_mouse_move(160, 90, {}));
    const tonemap::gst::MiniRef<GstEvent> event(gst_harness_try_pull_upstream_event(rig.harness()));
    std::pair<double, double> place;
    ASSERT_TRUE(event && gst_navigation_event_get_coordinates(event.get(), &place.first, &place.second));
    EXPECT_NEAR(place.first, x, 1e-9) << properties;
    EXPECT_NEAR(place.second, y, 1e-9) << properties;
  }
}

TEST_P(Defaults, ARotatedClipIsUprightAndSoAreItsSubtitles) {
  const Video input = kSdr.sized(320, 180);
  Rig rig(with(), input, kFree, Source::kFile);
  gst_harness_push_event(rig.harness(),
                         gst_event_new_tag(gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION, "rotate-90", nullptr)));
  Buffer frame = to_buffer(dim_scene(input), input);
  const Buffer text(gst_buffer_new_allocate(nullptr, std::size_t{160} * 16 * 4, nullptr));
  gst_buffer_memset(text.get(), 0, 0xFF, gst_buffer_get_size(text.get()));
  gst_buffer_add_video_meta(text.get(), {}, GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, 160, 16);
  const tonemap::gst::MiniRef<GstVideoOverlayRectangle> line(
      gst_video_overlay_rectangle_new_raw(text.get(), 80, 164, 160, 16, {}));
  gst_buffer_add_video_overlay_composition_meta(
      frame.get(),
      tonemap::gst::MiniRef<GstVideoOverlayComposition>(gst_video_overlay_composition_new(line.get())).get());
  const Buffer output = rig.push(std::move(frame));
  EXPECT_TRUE(holds(rig.output_caps(), "width=(int)180") && holds(rig.output_caps(), "height=(int)320"));
  std::tuple<gint, gint, guint, guint> place;
  auto& [x, y, width, height] = place;
  gst_video_overlay_rectangle_get_render_rectangle(
      gst_video_overlay_composition_get_rectangle(gst_buffer_get_video_overlay_composition_meta(output.get())->overlay,
                                                  0),
      &x, &y, &width, &height);
  EXPECT_EQ(place, std::tuple(45, 311, 90U, 9U));
}

TEST_P(Defaults, HdrMetadataIsRemovedOrMadePossible) {
  Video input = kSdr.as("P010_10LE", kPq);
  input.more_fields =
      ",hdr-format=hdr10,content-light-level=(string)1000:200,"
      "mastering-display-info=(string)34000:16000:13250:34500:7500:3000:15635:16450:1000:50";
  Rig to_sdr(with(), input, kFree);
  to_sdr.push(to_buffer(dim_scene(input), input));
  EXPECT_FALSE(holds(to_sdr.output_caps(), "hdr-format"));
  Rig to_pq(with(), input, kSdr.as("P010_10LE", kPq));
  to_pq.process(dim_scene(input));
  EXPECT_TRUE(holds(to_pq.output_caps(), ":16450:10000000:1")) << to_pq.output_caps();
  EXPECT_TRUE(holds(to_pq.output_caps(), "1000:200"));
}

TEST(DefaultsOfGrey, OnlyARecordingInLimitedRangeIsAPicture) {
  const Video input{"GRAY10_LE16", 3, 1, "bt709"};
  const Video output{"GRAY8", 3, 1, "1:3:5:1"};
  Picture codes{Plane(3, 1)};
  codes[0].cells = {64, 504, 940};
  EXPECT_EQ(from_file(codes, input, output, "dither=false")[0].cells, (std::vector<double>{0, 128, 255}));
  Rig camera("post-messages=true", input, output, Source::kCamera);
  camera.process(codes);
  EXPECT_STREQ(gst_structure_get_string(camera.finish().at(0).get(), "unit"), "counts");
}

#if TONEMAP_HAS_CUDA
TEST(DefaultsOfMemory, APeerThatTakesOnlyNvmmGetsItWhateverItsCapsQuerySays) {
  const Caps nvmm(gst_caps_from_string("video/x-raw(memory:NVMM)"));
  const Caps both(gst_caps_from_string("video/x-raw;video/x-raw(memory:NVMM)"));
  const Caps system(gst_caps_from_string(kSdr.caps().c_str()));
  for (GstCaps* taken : {nvmm.get(), both.get()}) {
    const auto owned = [](auto* object) {
      return ObjectRef<GstPad>(static_cast<GstPad*>(gst_object_ref_sink(object)));
    };
    const ObjectRef<GstPadTemplate> kind(
        GST_PAD_TEMPLATE(gst_object_ref_sink(gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS, taken))));
    const ObjectRef<GstPad> source = owned(gst_pad_new("src", GST_PAD_SRC));
    const ObjectRef<GstPad> muxer = owned(gst_pad_new_from_template(kind.get(), "sink"));
    gst_pad_link(source.get(), muxer.get());
    const Caps surfaces = tonemap::gst::nvmm_if_peer_refuses(system.get(), both.get(), source.get());
    EXPECT_EQ(surfaces && gst_caps_is_equal(surfaces.get(), nvmm.get()), taken == nvmm.get());
  }
}
#endif

}  // namespace
}  // namespace test::defaults_test
