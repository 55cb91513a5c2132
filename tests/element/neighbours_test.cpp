// Beside the elements of real players and transcoders, and on the buffers that they make.
#include "tests/support/backends.h"
#include "tests/support/element/pipeline.h"

namespace test::neighbours_test {
namespace {

TEST_BOTH_BACKENDS(Neighbours);

const Video kHdr{"P010_10LE", 64, 36, kPq};
const Video kSdr = kHdr.as("NV12");

bool has_element(const char* name) { return ObjectRef<GstElementFactory>(gst_element_factory_find(name)) != nullptr; }

ObjectRef<GstPad> pad_of(const Pipeline& pipeline, const char* element, const char* pad) {
  return ObjectRef<GstPad>(gst_element_get_static_pad(pipeline.element(element).get(), pad));
}

// Makes the sink named `out` say that it takes this meta.
void accept_meta(const Pipeline& pipeline, GType api) {
  gst_pad_add_probe(
      pad_of(pipeline, "out", "sink").get(), GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
      [](GstPad*, GstPadProbeInfo* info, gpointer type) {
        GstQuery* query = GST_PAD_PROBE_INFO_QUERY(info);
        if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION) return GST_PAD_PROBE_OK;
        gst_query_add_allocation_meta(query, GPOINTER_TO_SIZE(type), nullptr);
        gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
        return GST_PAD_PROBE_HANDLED;
      },
      GSIZE_TO_POINTER(api), nullptr);  // NOLINT(performance-no-int-to-ptr)
}

// Flips hdr-only of the element named `mapper` as its frame 10 arrives.
void toggle_at_frame_10(const Pipeline& pipeline) {
  gst_pad_add_probe(
      pad_of(pipeline, "mapper", "sink").get(), GST_PAD_PROBE_TYPE_BUFFER,
      [](GstPad* pad, GstPadProbeInfo*, gpointer frames) {
        if ((*static_cast<int*>(frames))++ != 10) return GST_PAD_PROBE_OK;
        gboolean was_set = FALSE;
        g_object_get(GST_PAD_PARENT(pad), "hdr-only", &was_set, nullptr);
        g_object_set(GST_PAD_PARENT(pad), "hdr-only", !was_set, nullptr);
        return GST_PAD_PROBE_OK;
      },
      g_new0(int, 1), g_free);
}

Picture last_picture(const Pipeline& pipeline, const Video& video) {
  const auto samples = pipeline.samples();
  return to_picture(gst_sample_get_buffer(samples.at(samples.size() - 1).get()), video);
}

const std::string kGreyOf203Nits =
    "videotestsrc num-buffers=3 pattern=solid-color foreground-color=0xff949494 ! "
    "video/x-raw,format=P010_10LE,width=320,height=180,colorimetry=bt2100-pq ! ";

TEST_P(Neighbours, SubtitlesAreDrawnAfterTheCurveOrHandedOn) {
  if (!has_element("textoverlay")) GTEST_SKIP() << "No textoverlay";
  const Video output{"NV12", 320, 180};
  const std::string subtitled =
      kGreyOf203Nits + "textoverlay text=Subtitle font-desc=40 ! cudatonemap " + with() + kKeep;
  Pipeline plain(kGreyOf203Nits + "cudatonemap " + with() + kKeep);
  Pipeline drawn(subtitled);
  Pipeline handed_on(subtitled);
  accept_meta(handed_on, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE);
  ASSERT_TRUE(plain.run() && drawn.run() && handed_on.run());
  const Plane wanted = last_picture(plain, output)[0];

  for (const auto& sample : drawn.samples()) {
    GstBuffer* buffer = gst_sample_get_buffer(sample.get());
    const Plane change = difference(to_picture(buffer, output)[0], wanted);
    EXPECT_EQ(percentile(crop(change, {0, 0, 320, 60}), 100), 0);
    EXPECT_GT(percentile(change, 100), 50) << "the outline of the text";
    EXPECT_EQ(gst_buffer_get_video_overlay_composition_meta(buffer), nullptr);
  }
  const auto samples = handed_on.samples();
  GstBuffer* buffer = gst_sample_get_buffer(samples.at(2).get());
  EXPECT_TRUE(to_picture(buffer, output)[0] == wanted);
  EXPECT_NE(gst_buffer_get_video_overlay_composition_meta(buffer), nullptr);
}

TEST_P(Neighbours, SubtitlesOnSdrOutlastHdrOnlyInEitherState) {
  if (!has_element("textoverlay")) GTEST_SKIP() << "No textoverlay";
  const Video video{"NV12", 320, 180};
  for (const std::string start : {"hdr-only=false", "hdr-only=true"}) {
    for (const std::string after : {"", " ! video/x-raw"}) {
      std::string description = "videotestsrc num-buffers=20 pattern=black ! " + video.caps() +
                                " ! textoverlay text=Subtitle font-desc=40 ! queue ! cudatonemap name=mapper ";
      Pipeline pipeline(description.append(with(start)).append(after).append(kKeep));
      toggle_at_frame_10(pipeline);
      ASSERT_TRUE(pipeline.run());
      const auto samples = pipeline.samples();
      EXPECT_EQ(samples.size(), 20U);
      for (const auto& sample : samples) {
        EXPECT_GT(percentile(to_picture(gst_sample_get_buffer(sample.get()), video)[0], 100), 200) << start << after;
      }
    }
  }
}

TEST_P(Neighbours, PlaybinsSubtitlesLeaveThePicture) {
  if (!has_element("textoverlay") || !has_element("avdec_h265")) GTEST_SKIP() << "No textoverlay or no decoder";
  const Scratch scratch;
  const auto play = [&](const std::string& more) {
    Pipeline player("playbin uri=file://" + source_path("tests/data/ball-pq.mp4") + " video-filter=\"cudatonemap " +
                    with() + R"(" video-sink="appsink name=out wait-on-eos=false caps=video/x-raw,format=I420" )" +
                    more);
    EXPECT_TRUE(player.run());
    return last_picture(player, {"I420", 320, 182})[0];
  };
  // Its type is not recognised unless it is long enough.
  const std::string subtitles = "1\n00:00:00,000 --> 00:00:09,000\nSubtitle\n\n2\n00:00:09,000 --> 00:00:10,000\n" +
                                std::string(200, 'a') + "\n\n";
  const Plane change = difference(play(""), play("suburi=file://" + scratch.write("a.srt", subtitles)));
  EXPECT_LE(percentile(crop(change, {0, 0, 320, 100}), 100), 1);
  EXPECT_GT(percentile(change, 100), 50);
}

TEST_P(Neighbours, TurningHdrOnlyOnLetsNoPaddedFrameThrough) {
  if (!has_element("x264enc") || !has_element("avdec_h264")) GTEST_SKIP() << "No H.264 encoder or no decoder";
  const auto play = [&](bool from_the_start) {
    Pipeline pipeline(
        "videotestsrc num-buffers=20 pattern=ball ! video/x-raw,format=I420,width=854,height=480 ! x264enc "
        "speed-preset=ultrafast threads=1 ! avdec_h264 ! queue ! cudatonemap name=mapper " +
        with(from_the_start ? "hdr-only=true" : "") + kKeep);
    if (!from_the_start) toggle_at_frame_10(pipeline);
    EXPECT_TRUE(pipeline.run());
    std::vector<Picture> frames;
    const Video video{"I420", 854, 480};
    for (const auto& sample : pipeline.samples()) {
      const Bytes bytes = bytes_of(gst_sample_get_buffer(sample.get()));
      EXPECT_EQ(bytes.size(), Layout(video).size_bytes);
      frames.push_back(unpack(bytes, video, Layout(video)));
    }
    return frames;
  };
  const std::vector<Picture> wanted = play(true);
  const std::vector<Picture> toggled = play(false);
  for (std::size_t frame = 10; frame < 20; ++frame) EXPECT_TRUE(toggled.at(frame) == wanted.at(frame)) << frame;
}

TEST_P(Neighbours, APaddedFrameThatPassesThroughIsRepackedForASinkThatCannotReadIt) {
  const Picture codes = kSdr.encode(landscape(64, 36));
  Rig rig(with(), kSdr, kSdr);
  rig.process(codes);
  rig.set("hdr-only=true");
  EXPECT_TRUE(bytes_of(rig.push(to_buffer(codes, kSdr, Layout(kSdr, 24))).get()) == pack(codes, kSdr, Layout(kSdr)));
}

TEST_P(Neighbours, TurningHdrOnlyOffKeepsTheCrop) {
  for (const std::string format : {"I420", "NV12", "YUY2", "RGB"}) {
    const std::string cropped =
        "videotestsrc num-buffers=20 pattern=circular ! video/x-raw,width=320,height=240,format=" + format +
        " ! videocrop left=100 top=60 right=20 ! queue ! cudatonemap name=mapper " + with();
    Pipeline wanted(cropped + kKeep);
    Pipeline toggled(cropped + " hdr-only=true" + kKeep);
    accept_meta(toggled, GST_VIDEO_CROP_META_API_TYPE);
    toggle_at_frame_10(toggled);
    ASSERT_TRUE(wanted.run() && toggled.run()) << format << testing::PrintToString(toggled.log().errors());
    const Video video{format, 200, 180};
    const auto samples = toggled.samples();
    ASSERT_NE(gst_buffer_get_video_crop_meta(gst_sample_get_buffer(samples.at(9).get())), nullptr);
    GstBuffer* first_mapped = gst_sample_get_buffer(samples.at(10).get());
    EXPECT_EQ(gst_buffer_get_video_crop_meta(first_mapped), nullptr);
    EXPECT_TRUE(to_picture(first_mapped, video) == last_picture(wanted, video)) << format;
  }
}

TEST_P(Neighbours, AVideoMetaMayMapWithoutFillingItsMapInfo) {
  const Picture codes = kHdr.encode(landscape(64, 36));
  Bytes bytes = pack(codes, kHdr, Layout(kHdr));
  Buffer buffer(gst_buffer_new());
  add_video_meta(buffer.get(), kHdr, Layout(kHdr));
  static Bytes* surface = nullptr;
  surface = &bytes;
  GstVideoMeta* meta = gst_buffer_get_video_meta(buffer.get());
  meta->map = [](GstVideoMeta* self, guint plane, GstMapInfo*, gpointer* first_row, gint* stride,
                 GstMapFlags) -> gboolean {
    *first_row = surface->data() + self->offset[plane];
    *stride = self->stride[plane];
    return TRUE;
  };
  meta->unmap = [](GstVideoMeta*, guint, GstMapInfo*) -> gboolean { return TRUE; };
  const Buffer output = Rig(with(), kHdr, kSdr).push(std::move(buffer));
  surface = nullptr;
  ASSERT_TRUE(output);
  EXPECT_TRUE(to_picture(output.get(), kSdr) == render(codes, kHdr, kSdr));
}

TEST_P(Neighbours, AnEmptyGapAndPlanesInPiecesLetTheStreamGoOn) {
  const Picture codes = kHdr.encode(landscape(64, 36));
  Rig rig(with(), kHdr, kSdr);
  Buffer gap(gst_buffer_new());
  GST_BUFFER_FLAG_SET(gap.get(), GST_BUFFER_FLAG_GAP);
  gap = rig.push(std::move(gap));
  ASSERT_TRUE(gap);
  EXPECT_TRUE(GST_BUFFER_FLAG_IS_SET(gap.get(), GST_BUFFER_FLAG_GAP) && gst_buffer_get_size(gap.get()) == 0);

  for (const int padding_bytes : {0, 16}) {
    const Layout layout(kHdr, padding_bytes);
    const Bytes bytes = pack(codes, kHdr, layout);
    Buffer pieces(gst_buffer_append(gst_buffer_new_memdup(bytes.data(), 1001),
                                    gst_buffer_new_memdup(bytes.data() + 1001, bytes.size() - 1001)));
    if (padding_bytes != 0) add_video_meta(pieces.get(), kHdr, layout);
    const Buffer output = rig.push(std::move(pieces));
    ASSERT_TRUE(output);
    EXPECT_TRUE(to_picture(output.get(), kSdr) == render(codes, kHdr, kSdr));
  }
}

}  // namespace
}  // namespace test::neighbours_test
