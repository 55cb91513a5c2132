// Properties by name, presets and default colorimetry, against what the element and GStreamer do.
#include <sstream>

#include "gst/handles.h"
#include "gst/properties/properties.h"
#include "mapper/formats/reading.h"
#include "mapper/options/presets.h"
#include "mapper/options/text.h"
#include "tests/support/backends.h"

namespace test::settings_test {
namespace {

using tonemap::Options;

Options options_of(const std::string& properties) {
  Options options;
  std::istringstream words(properties);
  for (std::string name, value; std::getline(words >> std::ws, name, '=') && words >> value;) {
    set_by_name(options, name, value);
  }
  return options;
}

tonemap::Colorimetry read(const tonemap::PixelFormat& format, tonemap::Size size, const char* colorimetry = "") {
  return read_input({.format = {&format}, .colors = tonemap::colors_named(colorimetry), .size = size}, Options())
      .format.colorimetry;
}

// Expects every property to have the same value in both.
void expect_same(GstElement* element, const Options& options) {
  for (std::size_t index = 0; const tonemap::Property& property : tonemap::properties()) {
    GValue ours = G_VALUE_INIT;
    GValue theirs = G_VALUE_INIT;
    g_value_init(&ours, tonemap::gst::param_specs()[index++]->value_type);
    tonemap::gst::read_property(property, options, &ours);
    g_object_get_property(G_OBJECT(element), property.name, &theirs);
    EXPECT_EQ(gst_value_compare(&ours, &theirs), GST_VALUE_EQUAL) << property.name;
    g_value_unset(&ours);
    g_value_unset(&theirs);
  }
}

TEST(SettingsByName, MeanWhatTheElementsPropertiesMean) {
  const std::string properties =
      "method=bt2390 exposure=-0.25 bins=77 dither=false white-level=1e4 metering-region=<1,2,30,40> "
      "probe-points=<<1,2>,<3,4>> decompand=<<10,10>,<20,400>> channel-gains=<1.5,1,2> color-matrix=<> "
      "freeze=TRUE show-scope=yes add-borders=F probe-size=0x100 palette=2 tint=-0x1p-1 crop=<(int)1,2,3,4>";
  Options settings = options_of(properties);
  expect_same(make_element("cudatonemap", properties).get(), settings);
  tonemap::set_by_name(settings, "probe-points", " < <+5, 6> > ");
  EXPECT_EQ(settings.probes.count, 1);
  EXPECT_EQ(settings.probes.centres[0], (tonemap::Point{5, 6}));
}

TEST(SettingsByName, ABadValueChangesNothingAndNamesItsCause) {
  Options settings;
  for (const auto& [name, value, cause] :
       std::vector<std::array<std::string, 3>>{{"expsure", "1", "no such setting"},
                                               {"exposure", "11", "range"},
                                               {"exposure", "0,5", "follows"},
                                               {"exposure", "nan", "number"},
                                               {"exposure", "", "number"},
                                               {"exposure", "+-1", "number"},
                                               {"exposure", "--1", "number"},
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

TEST(Presets, OfTheMapperAreThoseOfTheElement) {
  const std::string own = "method=hable strength=0.5 saturation=2 sharpen-radius=3 blur=1 exposure=1 palette=turbo";
  Options settings;
  for (const tonemap::StockPreset& preset : tonemap::stock_presets()) {
    SCOPED_TRACE(preset.name);
    settings = options_of(own);
    apply_stock_preset(settings, preset.name);
    const ObjectRef<GstElement> element = make_element("cudatonemap", own);
    ASSERT_TRUE(gst_preset_load_preset(GST_PRESET(element.get()), preset.name));
    expect_same(element.get(), settings);
  }
  EXPECT_THROW(apply_stock_preset(settings, "cinema"), std::runtime_error);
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
      const tonemap::Colorimetry ours = read(format, {720, height});
      EXPECT_EQ(ours.full_range, info.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255);
      if (format.family != tonemap::Family::kYuv) continue;
      tonemap::Colorimetry luma;
      ASSERT_TRUE(gst_video_color_matrix_get_Kr_Kb(info.colorimetry.matrix, &luma.kr, &luma.kb));
      EXPECT_EQ(std::pair(ours.kr, ours.kb), std::pair(luma.kr, luma.kb));
      EXPECT_EQ(ours.cosited_x, format.chroma_shift_x > 0 && (info.chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED) != 0);
    }
  }
}

TEST(DefaultColorimetry, OfAWideFilmIsBt709) {
  const tonemap::PixelFormat& format = *tonemap::find_pixel_format("I420");
  EXPECT_EQ(read(format, {1280, 536}).kr, 0.2126);
  EXPECT_EQ(read(format, {1024, 576}).kr, 0.299);
}

TEST(DefaultColorimetry, OfHdrIsBt2020) {
  const tonemap::Colorimetry pq = read(*tonemap::find_pixel_format("P010_10LE"), {640, 360}, "0:0:14:0");
  EXPECT_EQ(pq.primaries, tonemap::kRec2020);
  EXPECT_EQ(pq.kr, 0.2627);
}

}  // namespace
}  // namespace test::settings_test
