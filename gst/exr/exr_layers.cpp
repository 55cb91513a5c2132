#include "gst/exr/exr_layers.h"

#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfStandardAttributes.h>
#include <ImfStringAttribute.h>

#include <algorithm>
#include <map>
#include <set>
#include <vector>

namespace tonemap::gst {
namespace {

struct NamedLayer : ExrLayer {
  std::string name;
  bool has_color;
  bool is_grey;

  // Blender's are such as ViewLayer.Combined.
  bool is_called(const std::string& wanted) const { return name == wanted || name.ends_with("." + wanted); }
};

std::vector<NamedLayer> layers_of(const Imf::MultiPartInputFile& file) {
  std::vector<NamedLayer> layers;
  for (int part = 0; part < file.parts(); ++part) {
    const Imf::Header& header = file.header(part);
    std::set<std::string> prefixes;
    for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel) {
      const std::string name = channel.name();
      prefixes.insert(name.substr(0, name.rfind('.') + 1));
    }
    for (const std::string& prefix : prefixes) {
      const auto has = [&](const char* channel) { return has_channel(header, prefix + channel); };
      const std::string part_name = header.hasName() ? header.name() : "";
      // A vector has a Y too.
      layers.push_back({{part, prefix},
                        prefix.empty() ? part_name : prefix.substr(0, prefix.size() - 1),
                        has("R") || has("G") || has("B") || has("RY"),
                        has("Y") && !has("X")});
    }
  }
  return layers;
}

}  // namespace

bool has_channel(const Imf::Header& header, const std::string& name) {
  return header.channels().findChannel(name) != nullptr;
}

ExrLayer choose_layer(const Imf::MultiPartInputFile& file, const std::string& wanted) {
  const std::vector<NamedLayer> layers = layers_of(file);
  constexpr int kUnfit = 4;
  const auto rank = [&](const NamedLayer& layer) {
    if (!layer.has_color && !layer.is_grey) return kUnfit;
    if (layer.name == wanted && !wanted.empty()) return 0;
    if (!wanted.empty()) return layer.is_called(wanted) ? 1 : kUnfit;
    if (layer.prefix.empty()) return 0;
    if (layer.is_called("Combined")) return 1;
    return layer.has_color ? 2 : 3;
  };
  const auto best = std::ranges::min_element(layers, {}, rank);
  if (best != layers.end() && rank(*best) != kUnfit) return {best->part, best->prefix};
  std::string names;
  for (const NamedLayer& layer : layers) {
    names += (names.empty() ? "" : ", ") + (layer.name.empty() ? "(unnamed)" : layer.name);
  }
  throw Iex::InputExc("It has no layer " + (wanted.empty() ? "" : "\"" + wanted + "\" ") +
                      "with a channel R, G, B or Y. Its layers are: " + names);
}

// The names are the Color Interop Forum's.
Imf::Chromaticities chromaticities_of(const Imf::Header& header) {
  if (Imf::hasChromaticities(header)) return Imf::chromaticities(header);
  const auto* attribute = header.findTypedAttribute<Imf::StringAttribute>("colorInteropID");
  if (attribute == nullptr || attribute->value() == "data" || attribute->value() == "unknown") return {};
  const Imath::V2f d65(0.3127F, 0.3290F);
  const Imath::V2f aces(0.32168F, 0.33767F);
  const std::map<std::string, Imf::Chromaticities> spaces{
      {"lin_rec709", {}},
      {"lin_ap0", {{0.7347F, 0.2653F}, {0, 1}, {0.0001F, -0.077F}, aces}},
      {"lin_ap1", {{0.713F, 0.293F}, {0.165F, 0.830F}, {0.128F, 0.044F}, aces}},
      {"lin_p3d65", {{0.680F, 0.320F}, {0.265F, 0.690F}, {0.150F, 0.060F}, d65}},
      {"lin_rec2020", {{0.708F, 0.292F}, {0.170F, 0.797F}, {0.131F, 0.046F}, d65}},
      {"lin_adobergb", {{0.64F, 0.33F}, {0.21F, 0.71F}, {0.15F, 0.06F}, d65}},
      {"lin_ciexyzd65", {{1, 0}, {0, 1}, {0, 0}, d65}}};
  const std::string& id = attribute->value();
  const auto space = spaces.find(id.substr(0, id.rfind('_')));  // then comes _scene or _display
  if (space == spaces.end()) {
    throw Iex::InputExc("Its colorInteropID, " + id + ", is no linear colour space that is known here.");
  }
  return space->second;
}

}  // namespace tonemap::gst
