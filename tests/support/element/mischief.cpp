#include "tests/support/element/mischief.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "gst/properties/properties.h"

namespace test {

constexpr const char* kLensMatrix = "<40,42,30,17>";

Mischief::Mischief(std::string cube_path) : cube_path_(std::move(cube_path)) {}

std::string Mischief::draw_value(const GParamSpec* spec) {
  // Often an end of the range.
  const double share = std::clamp(std::uniform_real_distribution<double>(-0.2, 1.2)(random_), 0.0, 1.0);
  if (G_IS_PARAM_SPEC_DOUBLE(spec)) {
    return std::to_string(std::lerp(G_PARAM_SPEC_DOUBLE(spec)->minimum, G_PARAM_SPEC_DOUBLE(spec)->maximum, share));
  }
  if (G_IS_PARAM_SPEC_INT(spec)) {
    return std::to_string(
        std::lround(std::lerp(G_PARAM_SPEC_INT(spec)->minimum, G_PARAM_SPEC_INT(spec)->maximum, share)));
  }
  if (G_IS_PARAM_SPEC_ENUM(spec)) return std::to_string(random_() % G_PARAM_SPEC_ENUM(spec)->enum_class->n_values);
  const std::map<std::string, std::string> texts{{"input-colorimetry", share < 0.5 ? "bt709" : "bt2100-hlg"},
                                                 {"metering-region", "<3,1,25,999>"},
                                                 {"crop", share < 0.5 ? "<3,1,25,15>" : "<8,4,48,28>"},
                                                 {"probe-points", "<<1,2>,<30,20>>"},
                                                 {"decompand", "<<100,100>,<255,9000>>"},
                                                 {"channel-gains", "<2,1,1.5>"},
                                                 {"color-matrix", "<1.5,-0.5,0,0,1,0,0,-0.4,1.4>"},
                                                 {"vignetting", "<1.5,1.3,1.2>"},
                                                 {"fill-color", "<0.2,0.4,1>"},
                                                 {"lens-matrix", kLensMatrix},
                                                 {"lens-distortion", "<-0.3,0.02,0.01,0>"},
                                                 {"lens-size", "<64,36>"},
                                                 {"lens-view", share < 0.5 ? "<20,-10,5>" : "<100,0,90>"},
                                                 {"lut-file", cube_path_}};
  return G_IS_PARAM_SPEC_BOOLEAN(spec) ? "true" : texts.at(spec->name);
}

void Mischief::change_a_property(GstElement* element) {
  const auto properties = tonemap::gst::param_specs();
  GParamSpec* spec = properties[random_() % properties.size()];
  // A model without a matrix is an error.
  if (std::string(spec->name) == "lens-matrix") gst_util_set_object_arg(G_OBJECT(element), "lens-model", "none");
  if (std::string(spec->name) == "lens-model") gst_util_set_object_arg(G_OBJECT(element), "lens-matrix", kLensMatrix);
  // One that is read at the start only gets its default.
  if (random_() % 2 == 0 || (spec->flags & GST_PARAM_MUTABLE_PLAYING) == 0) {
    g_object_set_property(G_OBJECT(element), spec->name, g_param_spec_get_default_value(spec));
  } else {
    gst_util_set_object_arg(G_OBJECT(element), spec->name, draw_value(spec).c_str());
  }
  for (const char* name : {spec->name, "stats"}) {
    GValue value = G_VALUE_INIT;
    g_object_get_property(G_OBJECT(element), name, &value);
    g_value_unset(&value);
  }
}

}  // namespace test
