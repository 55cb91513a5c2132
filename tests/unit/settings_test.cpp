// Settings by name, presets and default colorimetry in core/, against what the element and GStreamer do.
#include "core/format/color_tags.h"
#include "core/presets.h"
#include "core/settings_table.h"
#include "core/settings_text.h"
#include "gst/handles.h"
#include "gst/properties/properties.h"
#include "tests/support/backends.h"

namespace test::settings_test {
namespace {

using tonemap::Settings;

// Expects every property that is a setting to have the same value in both.
void expect_same(GstElement* element, const Settings& settings) {
  tonemap::gst::Options options;
  static_cast<Settings&>(options) = settings;
  for (const tonemap::gst::Property& property : tonemap::gst::properties().last(tonemap::settings_table().size())) {
    GValue ours = G_VALUE_INIT;
    GValue theirs = G_VALUE_INIT;
    property.read(options, g_value_init(&ours, property.spec->value_type));
    g_object_get_property(G_OBJECT(element), property.spec->name, &theirs);
    EXPECT_EQ(gst_value_compare(&ours, &theirs), GST_VALUE_EQUAL) << property.spec->name;
    g_value_unset(&ours);
    g_value_unset(&theirs);
  }
}

TEST(SettingsByName, MeanWhatTheElementsPropertiesMean) {
  const std::string properties =
      "method=bt2390 exposure=-0.25 bins=77 dither=false white-level=1e4 metering-region=<1,2,30,40> "
      "probe-points=<<1,2>,<3,4>> decompand=<<10,10>,<20,400>> channel-gains=<1.5,1,2> color-matrix=<>";
  Settings settings;
  apply(properties, settings);
  expect_same(make_element("cudatonemap", properties).get(), settings);
  tonemap::set_by_name(settings, "probe-points", " < <+5, 6> > ");
  EXPECT_EQ(settings.probes.count, 1);
  EXPECT_EQ(settings.probes.centres[0], (tonemap::Point{5, 6}));
}

TEST(SettingsByName, ABadValueChangesNothingAndNamesItsCause) {
  Settings settings;
  for (const auto& [name, value, cause] :
       std::vector<std::array<std::string, 3>>{{"expsure", "1", "no such setting"},
                                               {"exposure", "11", "range"},
                                               {"exposure", "0,5", "follows"},
                                               {"exposure", "nan", "number"},
                                               {"exposure", "", "number"},
                                               {"bins", "2.5", "whole"},
                                               {"dither", "maybe", "true or false"},
                                               {"method", "Hable", "hable"},
                                               {"channel-gains", "1,1,1", "<"},
                                               {"channel-gains", "<2,2,2", "comma"},
                                               {"channel-gains", "<2,2,2>x", "follows"},
                                               {"channel-gains", "<2,2>", "red,green,blue"},
                                               {"probe-points", "<<1,2,3>>", "pairs"}}) {
    try {
      tonemap::set_by_name(settings, name, value);
      ADD_FAILURE() << name << "=" << value;
    } catch (const std::runtime_error& error) {
      EXPECT_TRUE(says_once({error.what()}, "Cannot set " + name));
      EXPECT_TRUE(says_once({error.what()}, cause));
    }
  }
  expect_same(make_element("cudatonemap").get(), settings);
}

TEST(Presets, OfCoreAreThoseOfTheElement) {
  const std::string own = "method=hable strength=0.5 saturation=2 sharpen-radius=3 blur=1 exposure=1 palette=turbo";
  const std::string file = read_file(source_path("gst/GstCudaTonemap.prs"));
  EXPECT_EQ(std::ranges::count(file, '['), std::ssize(tonemap::presets()) + 1);
  Settings settings;
  for (const tonemap::Preset& preset : tonemap::presets()) {
    SCOPED_TRACE(preset.name);
    settings = {};
    apply(own, settings);
    tonemap::apply_preset(settings, preset.name);
    const ObjectRef<GstElement> element = make_element("cudatonemap", own);
    ASSERT_TRUE(gst_preset_load_preset(GST_PRESET(element.get()), std::string(preset.name).c_str()));
    expect_same(element.get(), settings);
  }
  EXPECT_THROW(tonemap::apply_preset(settings, "cinema"), std::runtime_error);
}

TEST(DefaultColorimetry, IsThatOfGStreamersUntaggedCaps) {
  for (const tonemap::PixelFormat& format : tonemap::pixel_formats()) {
    const GstVideoFormat known = gst_video_format_from_string(format.name);
    if (known == GST_VIDEO_FORMAT_UNKNOWN || format.is_float()) continue;
    for (const int height : {480, 576, 578, 1080, 2160}) {
      SCOPED_TRACE(std::string(format.name) + " " + std::to_string(height));
      // Newer versions of GStreamer choose the chroma site only when they read caps.
      const tonemap::gst::Caps caps(gst_caps_new_simple("video/x-raw", "format", G_TYPE_STRING, format.name, "width",
                                                        G_TYPE_INT, 720, "height", G_TYPE_INT, height, nullptr));
      GstVideoInfo info;
      ASSERT_TRUE(gst_video_info_from_caps(&info, caps.get()));
      const tonemap::Colorimetry ours = tonemap::resolve_colorimetry({}, format, height);
      EXPECT_EQ(ours.full_range, info.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255);
      if (format.family != tonemap::Family::kYuv) continue;
      tonemap::LumaWeights luma{};
      ASSERT_TRUE(gst_video_color_matrix_get_Kr_Kb(info.colorimetry.matrix, &luma.kr, &luma.kb));
      EXPECT_EQ(std::pair(ours.kr, ours.kb), std::pair(luma.kr, luma.kb));
      EXPECT_EQ(ours.cosited_x, format.chroma_shift_x > 0 && (info.chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED) != 0);
    }
  }
}

TEST(DefaultColorimetry, OfHdrIsBt2020) {
  const tonemap::Colorimetry pq =
      tonemap::resolve_colorimetry({.transfer = tonemap::Transfer::kPq}, *tonemap::find_pixel_format("P010_10LE"), 360);
  EXPECT_EQ(pq.primaries, tonemap::kRec2020);
  EXPECT_EQ(pq.kr, 0.2627);
}

}  // namespace
}  // namespace test::settings_test
