// Properties, the controller and presets.
#include <gst/controller/controller.h>

#include "tests/support/backends.h"

namespace test::properties_test {
namespace {

TEST_BOTH_BACKENDS(Properties);

const Video kHdr{"P010_10LE", 64, 36, kPq};
const Video kSdr = kHdr.as("NV12");

std::string value_of(GstElement* element, const char* name) {
  GValue value = G_VALUE_INIT;
  g_object_get_property(G_OBJECT(element), name, &value);
  const tonemap::gst::Text text(gst_value_serialize(&value));
  g_value_unset(&value);
  return text.get();
}

TEST_P(Properties, ActiveBackendNamesTheEngineWhileItRuns) {
  EXPECT_EQ(value_of(make_element("cudatonemap", with()).get(), "active-backend"), "auto");
  EXPECT_EQ(value_of(Rig(with(), kHdr, kSdr).element(), "active-backend"), GetParam());
}

TEST_P(Properties, TheDebugLogTellsWhatWasNegotiatedAndEachChangeOfPath) {
  testing::internal::CaptureStderr();
  gst_debug_set_threshold_for_name("cudatonemap", GST_LEVEL_DEBUG);
  {
    Rig rig(with(), kHdr, kSdr);
    for (const char* change : {"exposure=0", "exposure=1", "method=adaptive"}) {
      rig.set(change);
      rig.process(landscape(64, 36));
    }
  }
  gst_debug_unset_threshold_for_name("cudatonemap");
  const std::string log = testing::internal::GetCapturedStderr();

  const auto has = [&](const std::string& part) { return log.find(part) != std::string::npos; };
  EXPECT_TRUE(has("Negotiated P010_10LE (PQ, BT.2020 primaries, Kr 0.2627, Kb 0.0593, limited range")) << log;
  EXPECT_TRUE(has(GetParam() == "cpu" ? "on the CPU back end" : "on the CUDA back end")) << log;
  EXPECT_TRUE(has("Method natural runs measure") && log.find("Method natural") == log.rfind("Method natural")) << log;
  EXPECT_TRUE(has("Method adaptive runs measure")) << log;
  EXPECT_EQ(has("because local contrast needs"), GetParam() == "cuda") << log;
}

TEST(Backend, AutoTakesTheGpuIfThereIsOneAndCudaInsists) {
  EXPECT_EQ(value_of(Rig("", kHdr, kSdr).element(), "active-backend"), has_gpu() ? "cuda" : "cpu");
  const std::string failure = failure_to_start("backend=cuda cuda-device-id=99");
  EXPECT_TRUE(
      says_once({failure}, has_gpu() ? "no CUDA device with cuda-device-id=99" : "backend=cuda needs a CUDA GPU, but"));
}

TEST(BadValue, StopsTheStartAndNamesTheProperty) {
  std::string many = "<<0,0>";
  for (int index = 0; index < 256; ++index) many += ",<1,1>";
  for (const auto& [name, value] :
       std::vector<std::pair<std::string, std::string>>{{"input-colorimetry", "pq"},
                                                        {"input-colorimetry", "1:2:3:400"},
                                                        {"metering-region", "<1,2,3>"},
                                                        {"metering-region", "<0,0,-5,5>"},
                                                        {"probe-points", "<<1,2>,<3>>"},
                                                        {"probe-points", many + ">"},
                                                        {"metering-region", "<1,2,30,<0>>"},
                                                        {"metering-region", "<1,2,3.5,4>"},
                                                        {"probe-points", "<1,2>"},
                                                        {"probe-points", "<<1,<2>>>"},
                                                        {"probe-points", "<<1,x>>"},
                                                        {"decompand", "<<100,100>,<90,200>>"},
                                                        {"decompand", "<<100,100>,<200,100>>"},
                                                        {"decompand", "<<100,2e7>>"},
                                                        {"decompand", "<1,2>"},
                                                        {"channel-gains", "<1,2>"},
                                                        {"channel-gains", "<1,0,1>"},
                                                        {"color-matrix", "<1,0,0,0,1,0,0,0>"},
                                                        {"lut-file", "/"}}) {
    EXPECT_TRUE(says_once({failure_to_start("backend=cpu " + name + "=" + value)}, "Cannot set " + name + ": "));
  }
}

TEST_P(Properties, NumbersFollowAControllerInAnyKindOfSegment) {
  for (const GstFormat unit : {GST_FORMAT_TIME, GST_FORMAT_BYTES, GST_FORMAT_DEFAULT}) {
    Rig rig(with("method=none"), kHdr, kSdr);
    GstSegment segment;
    gst_segment_init(&segment, unit);
    gst_harness_push_event(rig.harness(), gst_event_new_segment(&segment));
    const ObjectRef<GstControlSource> source(gst_interpolation_control_source_new());
    g_object_set(source.get(), "mode", GST_INTERPOLATION_MODE_LINEAR, nullptr);
    gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(source.get()), 0, -1);
    gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(source.get()), GST_SECOND, 29);
    GstObject* element = GST_OBJECT(rig.element());
    gst_object_add_control_binding(element, gst_direct_control_binding_new_absolute(element, "exposure", source.get()));
    for (const std::string stops : {"-1", "0", "1"}) {
      EXPECT_TRUE(rig.process(flat(kHdr, 30)) == render(flat(kHdr, 30), kHdr, kSdr, "method=none exposure=" + stops));
    }
  }
}

TEST_P(Properties, AChangeWhilePlayingGivesThePictureOfAFreshStart) {
  const Picture codes = kHdr.encode(landscape(64, 36));
  Rig rig(with(), kHdr, kSdr);
  std::string so_far;
  for (const char* change :
       {"source-peak=900", "method=equalize", "bins=64", "method=adaptive", "strength=0.6", "max-gain=2",
        "local-contrast=0", "local-contrast=2", "blur=3", "sharpen=1", "border=wrap", "blur=0", "saturation=1.3",
        "view=split", "show-scope=true", "post-messages=true", "method=none", "method=mobius"}) {
    rig.process(codes);
    rig.set(change);
    so_far += std::string(" ") + change;
    EXPECT_LE(largest_difference(rig.process(codes), render(codes, kHdr, kSdr, so_far)), 1) << change;
  }
}

TEST(Presets, EachLoadsAndUndoesTheOthers) {
  const ObjectRef<GstElement> element = make_element("cudatonemap");
  for (const auto& [name, method, palette, gain] :
       std::vector<std::array<const char*, 4>>{{"thermal", "adaptive", "iron", "4"},
                                               {"low-light", "adaptive", "gray", "12"},
                                               {"webcam", "adaptive", "gray", "4"},
                                               {"log", "none", "gray", "4"},
                                               {"fog", "adaptive", "gray", "4"},
                                               {"film", "natural", "gray", "4"}}) {
    ASSERT_TRUE(gst_preset_load_preset(GST_PRESET(element.get()), name)) << name;
    EXPECT_EQ(value_of(element.get(), "method"), method);
    EXPECT_EQ(value_of(element.get(), "palette"), palette);
    EXPECT_EQ(value_of(element.get(), "max-gain"), gain);
  }
}

TEST(Presets, ThermalNamesItsSensorAndNoOtherPresetOverridesTheUsers) {
  for (const std::string own : {"auto", "light"}) {
    const ObjectRef<GstElement> element = make_element("cudatonemap", "sensor=" + own);
    for (const std::string name : {"low-light", "thermal", "thermal", "webcam", "fog"}) {
      ASSERT_TRUE(gst_preset_load_preset(GST_PRESET(element.get()), name.c_str()));
      EXPECT_EQ(value_of(element.get(), "sensor"), name == "thermal" ? name : own) << name;
    }
  }
}

TEST(Presets, ARangeFromZeroKeepsTheMeaningOfTheReleaseThatSavedIt) {
  const auto range_min_of = [](const char* name) {
    const ObjectRef<GstElement> element = make_element("cudatonemap", "range-min=77");
    EXPECT_TRUE(gst_preset_load_preset(GST_PRESET(element.get()), name)) << name;
    EXPECT_EQ(value_of(element.get(), "range-max"), "4000") << name;
    return value_of(element.get(), "range-min");
  };
  EXPECT_EQ(range_min_of("range-as-1.0.0-saves-it"), "0");
  EXPECT_EQ(range_min_of("range-as-1.1.0-saves-it"), "-1");
  EXPECT_EQ(range_min_of("range-as-1.2.0-saves-it"), "0");
  for (const std::string low : {"0", "-1"}) {
    const ObjectRef<GstElement> saver = make_element("cudatonemap", "range-max=4000 range-min=" + low);
    ASSERT_TRUE(gst_preset_save_preset(GST_PRESET(saver.get()), "range"));
    EXPECT_EQ(range_min_of("range"), low);
    EXPECT_TRUE(gst_preset_delete_preset(GST_PRESET(saver.get()), "range"));
  }
}

TEST(Presets, ARangeOfTwoZerosWasAutomaticOnlyInEarlierReleases) {
  const ObjectRef<GstElement> element = make_element("cudatonemap", "range-min=0 range-max=0");
  GstPreset* presets = GST_PRESET(element.get());
  ASSERT_TRUE(gst_preset_save_preset(presets, "zeros"));
  ASSERT_TRUE(gst_preset_load_preset(presets, "automatic-as-1.2.0-saves-it"));
  EXPECT_EQ(value_of(element.get(), "range-min"), "-1");
  ASSERT_TRUE(gst_preset_load_preset(presets, "zeros"));
  EXPECT_EQ(value_of(element.get(), "range-min"), "0");
  EXPECT_TRUE(gst_preset_delete_preset(presets, "zeros"));
}

TEST(Presets, AnyNameOfATableComesBackWhole) {
  const Scratch scratch;
  for (const std::string name : {"a b,[c] é.cube", "q\"u\\o;t=e#.cube", "plain.cube"}) {
    const std::string path = scratch.write(name, "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n");
    const ObjectRef<GstElement> saver = make_element("cudatonemap");
    g_object_set(saver.get(), "lut-file", path.c_str(), nullptr);
    // GStreamer's own code saves, as it did in release 1.0.0.
    ASSERT_TRUE(gst_preset_save_preset(GST_PRESET(saver.get()), "graded"));
    Rig rig("backend=cpu", kHdr, kSdr);
    ASSERT_TRUE(gst_preset_load_preset(GST_PRESET(rig.element()), "graded"));
    EXPECT_EQ(value_of(rig.element(), "lut-file"), value_of(saver.get(), "lut-file"));
    EXPECT_TRUE(rig.log().warnings().empty());
    EXPECT_TRUE(gst_preset_delete_preset(GST_PRESET(saver.get()), "graded"));
  }
}

// Each file was saved by its release and is never edited.
TEST(Presets, OnesStoredWithAnyReleaseOpenWhole) {
  for (const auto& [release, preset] : {std::pair{"1.0.0", "stored-defaults"},
                                        {"1.0.0", "stored-everything"},
                                        {"1.1.0", "stored-1.1.0-defaults"},
                                        {"1.1.0", "stored-1.1.0-everything"},
                                        {"1.2.0", "stored-1.2.0-defaults"},
                                        {"1.2.0", "stored-1.2.0-everything"},
                                        {"1.3.0", "stored-1.3.0-defaults"},
                                        {"1.3.0", "stored-1.3.0-everything"}}) {
    const std::unique_ptr<GKeyFile, tonemap::gst::Free<g_key_file_free>> stored(g_key_file_new());
    const std::string path = source_path("tests/released/" + std::string(release) + "/GstCudaTonemap.prs");
    ASSERT_TRUE(g_key_file_load_from_file(stored.get(), path.c_str(), G_KEY_FILE_NONE, nullptr));
    const ObjectRef<GstElement> element =
        make_element("cudatonemap", "metering-region=<9,9,9,9> blur=9 input-colorimetry=bt601");
    ASSERT_TRUE(gst_preset_load_preset(GST_PRESET(element.get()), preset));
    const std::unique_ptr<gchar*, tonemap::gst::Free<g_strfreev>> names(
        g_key_file_get_keys(stored.get(), preset, nullptr, nullptr));
    ASSERT_GT(g_strv_length(names.get()), 25U);
    for (gchar** name = names.get(); *name != nullptr; ++name) {
      if (g_str_has_prefix(*name, "_meta/")) continue;
      const std::string value = tonemap::gst::Text(g_key_file_get_string(stored.get(), preset, *name, nullptr)).get();
      // Beside range-max=0, those releases took range-min=0 for automatic, which is now written -1.
      const bool is_migrated =
          g_str_equal(*name, "range-min") && value == "0" && value_of(element.get(), "range-max") == "0";
      EXPECT_EQ(value_of(element.get(), *name), is_migrated ? "-1" : value) << *name;
    }
    EXPECT_NE(gst_element_set_state(element.get(), GST_STATE_PAUSED), GST_STATE_CHANGE_FAILURE);
    gst_element_set_state(element.get(), GST_STATE_NULL);
  }
}

}  // namespace
}  // namespace test::properties_test
