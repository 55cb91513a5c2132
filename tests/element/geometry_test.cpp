// Sizes from caps, orientation tags, crop metas, and the metas that follow the picture.
#include <cmath>

#include "tests/reference/geometry/framing.h"
#include "tests/support/backends.h"
#include "tests/support/element/pipeline.h"

namespace test::element_geometry_test {
namespace {

TEST_BOTH_BACKENDS(Reframing);

const Video kHdr{"P010_10LE", 192, 108, kPq};

std::string shape_of(GstPad* pad) {
  GstVideoInfo info;
  const Caps caps(gst_pad_get_current_caps(pad));
  if (!caps || !gst_video_info_from_caps(&info, caps.get())) return "none";
  return (testing::Message() << info.width << "x" << info.height << " " << info.par_n << ":" << info.par_d).GetString();
}

Buffer frame_of(const Video& video) { return to_buffer(video.encode(landscape(video.width, video.height)), video); }

std::string chosen_shape(const std::string& downstream, const std::string& properties = "",
                         const std::string& aspect = "1/1") {
  Video input = kHdr;
  input.more_fields = ",pixel-aspect-ratio=" + aspect;
  Rig rig("backend=cpu " + properties, input, {});
  gst_harness_set_sink_caps_str(rig.harness(), ("video/x-raw" + downstream).c_str());
  return rig.push(to_buffer(input.encode(flat(input, 10)), input)) ? shape_of(rig.harness()->sinkpad)
                                                                   : rig.log().errors().at(0);
}

TEST(OutputSize, KeepsTheInputsIfItCanAndOtherwiseItsShape) {
  EXPECT_EQ(chosen_shape(""), "192x108 1:1");
  EXPECT_EQ(chosen_shape(",width=64,height=36;video/x-raw,format=RGB"), "192x108 1:1");
  EXPECT_EQ(chosen_shape(",width=64"), "64x36 1:1");
  EXPECT_EQ(chosen_shape(",width=90"), "90x50 1:1");
  EXPECT_EQ(chosen_shape(",height=48"), "86x48 1:1");
  EXPECT_EQ(chosen_shape(",width=384"), "384x216 1:1");
  EXPECT_EQ(chosen_shape(",width=[1,64],height=[1,64]"), "64x36 1:1");
  EXPECT_EQ(chosen_shape(",width=[1,64],height=[1,64]", "video-direction=90r"), "36x64 1:1");
  EXPECT_EQ(chosen_shape(",width=64,height=64"), "64x64 16:9");
  EXPECT_EQ(chosen_shape(",width=64,height=64,pixel-aspect-ratio=1/1"), "64x64 1:1");
  EXPECT_EQ(chosen_shape(",pixel-aspect-ratio=1/1", "", "4/3"), "256x108 1:1");
  EXPECT_EQ(chosen_shape("", "video-direction=90l", "4/3"), "108x192 3:4");
  EXPECT_EQ(chosen_shape("", "crop=<10,11,50,41>"), "50x41 1:1");
  EXPECT_EQ(chosen_shape(",width=[2,16384,2],height=[2,16384,2]", "crop=<0,0,161,101>").substr(7), " 1:1");
}

TEST(OutputSize, ABadSizeOrCropIsNamed) {
  EXPECT_TRUE(says_once({chosen_shape(",width=20000,height=10")}, "size is 20000x10"));
  EXPECT_TRUE(
      says_once({chosen_shape("", "crop=<100,0,100,50>")}, "crop=<100,0,100,50> reaches outside the frame of 192x108"));
  EXPECT_TRUE(says_once({failure_to_start("crop=<4,4,0,9>")}, "crop: <4,4,0,9> is empty"));
  EXPECT_TRUE(says_once({failure_to_start("video-direction=custom")}, "video-direction"));

  Rig rig("backend=cpu crop=<0,0,96,54>", kHdr, {});
  ASSERT_TRUE(rig.push(frame_of(kHdr)));
  rig.set("crop=<0,100,96,54>");
  ASSERT_TRUE(rig.push(frame_of(kHdr)));
  EXPECT_TRUE(says_once(rig.log().warnings(), "<0,100,96,54>"));
  EXPECT_EQ(shape_of(rig.harness()->sinkpad), "96x54 1:1");
}

std::string input_shape(const std::string& description) {
  Pipeline pipeline(description + kKeep);
  if (!pipeline.run()) return "failed";
  return shape_of(ObjectRef<GstPad>(gst_element_get_static_pad(pipeline.element("mapper").get(), "sink")).get());
}

TEST(OutputSize, IsOfferedUpstreamFirst) {
  const std::string source = "videotestsrc num-buffers=1 ! ";
  const std::string large = source + "video/x-raw,format=I420,width=640,height=360 ! ";
  const std::string mapper = "cudatonemap backend=cpu name=mapper ";
  const std::string small = " ! video/x-raw,width=160,height=90";
  EXPECT_EQ(input_shape(source + mapper + small), "160x90 1:1");
  for (const char* between : {"", "queue ! ", "videoconvert ! ", "tee ! queue ! videoconvert ! "}) {
    EXPECT_EQ(input_shape(large + "videoscale ! " + between + mapper + "! queue" + small), "160x90 1:1") << between;
  }
  EXPECT_EQ(input_shape(large + mapper + small), "640x360 1:1");
  EXPECT_EQ(input_shape(source + mapper + "video-direction=90r" + small), "90x160 1:1");
  EXPECT_EQ(input_shape(large + "videoscale ! " + mapper + "crop=<320,180,320,180>" + small), "640x360 1:1");
}

TEST(OutputSize, FullChromaBecomesTheSitingThatDecodersAssume) {
  for (const Video& input :
       {kHdr.as("RGB", "sRGB"), kHdr.as("RGBA_F32LE", kLinearRgb), kHdr.as("rggb", ""), kHdr.as("Y444")}) {
    for (const auto& [colorimetry, site] : {std::pair{"bt709", "mpeg2"}, {"1:4:7:1", "jpeg"}}) {
      Rig rig("backend=cpu", input, {});
      gst_harness_set_sink_caps_str(rig.harness(),
                                    (std::string("video/x-raw,format=I420,colorimetry=") + colorimetry).c_str());
      ASSERT_TRUE(rig.push(frame_of(input)));
      EXPECT_TRUE(says_once({rig.output_caps()}, std::string("chroma-site=(string)") + site)) << input.format;
    }
  }
}

void send_orientation(Rig& rig, const char* orientation) {
  gst_harness_push_event(rig.harness(),
                         gst_event_new_tag(gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION, orientation, nullptr)));
}

std::string orientation_downstream(const Rig& rig) {
  const tonemap::gst::MiniRef<GstEvent> event(gst_pad_get_sticky_event(rig.harness()->sinkpad, GST_EVENT_TAG, 0));
  GstTagList* tags = nullptr;
  const gchar* orientation = "";
  if (event) gst_event_parse_tag(event.get(), &tags);
  if (event) gst_tag_list_peek_string_index(tags, GST_TAG_IMAGE_ORIENTATION, 0, &orientation);
  return orientation;
}

TEST_P(Reframing, AutoFollowsTheTagAndResetsIt) {
  const Video upright = kHdr.as("NV12").sized(108, 192);
  const Picture codes = kHdr.encode(landscape(192, 108));
  Rig rig(with("video-direction=auto"), kHdr, {});
  EXPECT_TRUE(GST_IS_VIDEO_DIRECTION(rig.element()));
  send_orientation(rig, "rotate-90");
  EXPECT_EQ(to_picture(rig.push(to_buffer(codes, kHdr)).get(), upright),
            render(codes, kHdr, upright, "video-direction=90r"));
  EXPECT_EQ(orientation_downstream(rig), "rotate-0");

  rig.set("video-direction=identity");
  rig.push(to_buffer(codes, kHdr));
  EXPECT_EQ(shape_of(rig.harness()->sinkpad), "192x108 1:1");
  EXPECT_EQ(orientation_downstream(rig), "rotate-90");

  rig.set("video-direction=auto");
  rig.push(to_buffer(codes, kHdr));
  EXPECT_EQ(shape_of(rig.harness()->sinkpad), "108x192 1:1");
  gst_harness_push_event(rig.harness(), gst_event_new_stream_start("next"));
  rig.renegotiate(kHdr, {});
  rig.push(to_buffer(codes, kHdr));
  EXPECT_EQ(shape_of(rig.harness()->sinkpad), "192x108 1:1");
}

Buffer with_crop_meta(Buffer buffer, const reference::Region& region) {
  GstVideoCropMeta* meta = gst_buffer_add_video_crop_meta(buffer.get());
  meta->x = region.x;
  meta->y = region.y;
  meta->width = region.width;
  meta->height = region.height;
  return buffer;
}

TEST_P(Reframing, ACropMetaIsAsIfReallyCroppedAndHoldsTheCropProperty) {
  const Picture codes = kHdr.encode(landscape(192, 108));
  const reference::Region region{40, 50, 120, 48};
  const Picture part = reference::cropped(codes, kHdr.encoding(), region);
  for (const auto& [properties, output] : {std::pair{"metering-region=<0,0,60,20>", kHdr.as("NV12").sized(120, 48)},
                                           {"crop=<10,8,64,32>", kHdr.as("NV12").sized(64, 32)}}) {
    Rig rig(with(properties), kHdr, {});
    const Buffer result = rig.push(with_crop_meta(to_buffer(codes, kHdr), region));
    ASSERT_TRUE(result);
    EXPECT_EQ(gst_buffer_get_video_crop_meta(result.get()), nullptr);
    EXPECT_LE(
        largest_difference(to_picture(result.get(), output), render(part, kHdr.sized(120, 48), output, properties)), 1);
  }
  Rig rig(with(), kHdr, {});
  for (int frame = 0; frame < 2; ++frame) {
    EXPECT_TRUE(rig.push(with_crop_meta(to_buffer(codes, kHdr), {500, 0, 20, 20})));
  }
  EXPECT_TRUE(says_once(rig.log().warnings(), "crop meta <500,0,20,20>"));
}

TEST_P(Reframing, RegionsAndOverlaysFollowThePicture) {
  Video square = kHdr.as("RGBA", "sRGB").sized(64, 64);
  square.more_fields = ",pixel-aspect-ratio=1/1";
  Rig rig(with("crop=<32,0,128,64> video-direction=90r"), kHdr, square);
  Buffer input = to_buffer(kHdr.encode(with_patch(flat(kHdr, 1), {48, 8, 32, 16}, 200)), kHdr);
  gst_buffer_add_video_region_of_interest_meta(input.get(), "lamp", 48, 8, 32, 16);
  gst_buffer_add_video_region_of_interest_meta(input.get(), "gone", 0, 80, 20, 20);
  // Two pixels, of which the first lies outside the crop.
  const std::array<std::uint32_t, 2> colors{0xFF0000FF, 0xFF00FF00};
  const Buffer pixels(gst_buffer_new_memdup(colors.data(), sizeof colors));
  gst_buffer_add_video_meta(pixels.get(), GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, 2, 1);
  const tonemap::gst::MiniRef<GstVideoOverlayRectangle> overlay(
      gst_video_overlay_rectangle_new_raw(pixels.get(), 12, 0, 40, 8, GST_VIDEO_OVERLAY_FORMAT_FLAG_NONE));
  gst_buffer_add_video_overlay_composition_meta(
      input.get(),
      tonemap::gst::MiniRef<GstVideoOverlayComposition>(gst_video_overlay_composition_new(overlay.get())).get());

  const Buffer output = rig.push(std::move(input));
  ASSERT_EQ(gst_buffer_get_n_meta(output.get(), GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE), 1);
  const auto* lamp = gst_buffer_get_video_region_of_interest_meta_id(output.get(), 0);
  EXPECT_EQ((std::array{lamp->x, lamp->y, lamp->w, lamp->h}), (std::array<guint, 4>{36, 8, 8, 16}));
  const Plane green = to_picture(output.get(), square)[1];
  EXPECT_GT(percentile(crop(green, {36, 8, 8, 16}), 0), 180);
  EXPECT_LT(std::max(green.at(34, 16), green.at(40, 26)), 60);

  GstVideoOverlayRectangle* moved = gst_video_overlay_composition_get_rectangle(
      gst_buffer_get_video_overlay_composition_meta(output.get())->overlay, 0);
  std::array<gint, 2> corner{};
  std::array<guint, 2> size{};
  gst_video_overlay_rectangle_get_render_rectangle(moved, corner.data(), &corner[1], size.data(), &size[1]);
  EXPECT_EQ(std::pair(corner, size), std::pair(std::array{44, 0}, std::array{4U, 10U}));
  EXPECT_EQ(bytes_of(gst_video_overlay_rectangle_get_pixels_unscaled_argb(moved, GST_VIDEO_OVERLAY_FORMAT_FLAG_NONE)),
            (Bytes{0, 255, 0, 255}));
}

TEST_P(Reframing, GeometryChangesWhilePlayingWithNoJumpInBrightness) {
  // The grey patch is in every crop, which holds ever more of the bright surroundings.
  const Picture codes =
      kHdr.encode(with_patch(with_patch(landscape(192, 108), {96, 0, 96, 108}, 900), {88, 46, 16, 16}, 30));
  for (const bool has_fixed_size : {false, true}) {
    Rig rig(with("post-messages=true"), kHdr, has_fixed_size ? kHdr.as("NV12").sized(96, 54) : Video{});
    double before = 0;
    for (const char* change :
         {"", "video-direction=90l", "crop=<80,27,96,54>", "video-direction=180", "crop=<16,27,96,54>", "crop=<>"}) {
      rig.set(std::string("probe-points=<<96,54>> probe-size=4 ") + change);
      ASSERT_TRUE(rig.push(to_buffer(codes, kHdr))) << change;
    }
    for (const Structure& stats : rig.finish()) {
      const double grey = 219 * numbers(stats, "probe-colors").at(1);
      EXPECT_NEAR(grey, before > 0 ? before : grey, 1.5);
      before = grey;
    }
    EXPECT_GT(before, 50);
  }
}

TEST_P(Reframing, HdrOnlyPassesSdrThroughUnlessGeometryIsAsked) {
  const Video sdr = kHdr.as("NV12");
  const Picture codes = sdr.encode(dimmed(landscape(192, 108), 0.2));
  Rig rig(with("hdr-only=true video-direction=auto"), sdr, sdr);
  const auto passes = [&] {
    const Buffer input = to_buffer(codes, sdr);
    return rig.push(Buffer(gst_buffer_ref(input.get()))) == input;
  };
  EXPECT_TRUE(passes());
  send_orientation(rig, "rotate-180");
  EXPECT_EQ(rig.process(codes)[0].at(0, 0), codes[0].at(191, 107));
  send_orientation(rig, "rotate-0");
  EXPECT_TRUE(passes());
  rig.renegotiate(sdr, sdr.sized(96, 54));
  EXPECT_NEAR(mean(rig.process(codes)[0]), mean(codes[0]), 1);
}

TEST_P(Reframing, AVerticalFlipSwapsTheFieldOrder) {
  const Video input{.format = "NV12", .interlaced = true, .more_fields = ",field-order=top-field-first"};
  Rig rig(with("video-direction=vert"), input, {});
  Buffer frame = frame_of(input);
  GST_BUFFER_FLAG_SET(frame.get(), GST_VIDEO_BUFFER_FLAG_TFF);
  EXPECT_FALSE(GST_BUFFER_FLAG_IS_SET(rig.push(std::move(frame)).get(), GST_VIDEO_BUFFER_FLAG_TFF));
  EXPECT_TRUE(says_once({rig.output_caps()}, "bottom-field-first"));
  rig.set("video-direction=90r");
  rig.push(frame_of(input));
  EXPECT_TRUE(says_once(rig.log().warnings(), "deinterlace"));
}

TEST_P(Reframing, DeepAlphaComesThroughWhole) {
  const Video input{"A444_10LE", 1024, 2, "bt709"};
  Picture codes = input.encode(flat(input, 50));
  codes[3] = Plane::of(1024, 2, [](int x, int) { return x; });
  const Plane alpha = render(codes, input, input.as("RGBA64_LE", "sRGB"))[3];
  for (int x = 0; x < 1024; ++x) ASSERT_NEAR(alpha.at(x, 1), x * 65535.0 / 1023, 0.6);
}

TEST_P(Reframing, ChunksThatAreMappedApartHaveNoSeams) {
  const Video input = kHdr.sized(64, 36);
  constexpr int kSeamFrame = 150;
  const auto frame = [&](int index) {
    return input.encode(dimmed(landscape(64, 36), std::exp2(1.5 * std::sin(index / 35.0))));
  };
  std::vector<Picture> clip;
  for (int index = 0; index <= kSeamFrame; ++index) clip.push_back(frame(index));
  for (const auto& [properties, lead_in_frames] : {std::pair{"", 90}, {"adaptation-time=0", 0}}) {
    const auto at_seam = [&, properties = properties](int first) {
      Rig rig(with(properties), input, input.as("NV12"));
      for (int index = first; index < kSeamFrame; ++index) rig.process(clip[index]);
      return mean(rig.process(clip.back())[0]);
    };
    EXPECT_NEAR(at_seam(kSeamFrame - lead_in_frames), at_seam(0), 1) << properties;
  }
}

}  // namespace
}  // namespace test::element_geometry_test
