#include "gst/exr/exr_layers.h"

#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfStandardAttributes.h>
#include <ImfStringAttribute.h>
#include <glib.h>

#include <algorithm>
#include <map>
#include <set>
#include <vector>

namespace tonemap::gst {
namespace {

struct NamedLayer : ExrLayer {
  std::string name;
  bool has_color;

  // A layer also matches by the last part of its name, as Blender writes names such as ViewLayer.Combined.
  bool is_called(const std::string& wanted) const { return name == wanted || name.ends_with("." + wanted); }
};

// Finds a channel that may be spelt R, r, red or Red. If the file has none of these, it returns the first spelling.
std::string channel_name(const Imf::Header& header, const std::string& prefix, const std::string& word) {
  const std::string initial = word.substr(0, 1);
  for (auto channel = header.channels().begin();
       !has_channel(header, prefix + initial) && channel != header.channels().end(); ++channel) {
    const std::string name = channel.name();
    if (!name.starts_with(prefix)) continue;
    const char* rest = &name[prefix.size()];
    if (g_ascii_strcasecmp(rest, initial.c_str()) == 0 || g_ascii_strcasecmp(rest, word.c_str()) == 0) return name;
  }
  return prefix + initial;
}

NamedLayer layer_at(const Imf::Header& header, int part, const std::string& prefix) {
  const auto named = [&](const char* word) { return channel_name(header, prefix, word); };
  const auto has = [&](const char* word) { return has_channel(header, named(word)); };
  const bool has_color = has("Red") || has("Green") || has("Blue") || has_channel(header, prefix + "RY");
  const bool is_grey = !has_color && has("Y") && !has("X");  // Y beside X is a vector and not luminance
  const std::string part_name = header.hasName() ? header.name() : "";
  return {{part, prefix, {named(is_grey ? "Y" : "Red"), named("Green"), named("Blue"), named("Alpha")}, is_grey},
          prefix.empty() ? part_name : prefix.substr(0, prefix.size() - 1),
          has_color};
}

// Empty if the header has none, or one that names no colour space.
std::string color_id_of(const Imf::Header& header) {
  const auto* attribute = header.findTypedAttribute<Imf::StringAttribute>("colorInteropID");
  return attribute == nullptr || attribute->value() == "data" || attribute->value() == "unknown" ? ""
                                                                                                 : attribute->value();
}

std::vector<NamedLayer> layers_of(const Imf::MultiPartInputFile& file) {
  std::vector<NamedLayer> layers;
  for (int part = 0; part < file.parts(); ++part) {
    const Imf::Header& header = file.header(part);
    std::set<std::string> prefixes;
    for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel) {
      const std::string name = channel.name();
      prefixes.insert(name.substr(0, name.rfind('.') + 1));
    }
    for (const std::string& prefix : prefixes) layers.push_back(layer_at(header, part, prefix));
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
  if (best != layers.end() && rank(*best) != kUnfit) return static_cast<const ExrLayer&>(*best);
  std::string names;
  for (const NamedLayer& layer : layers) {
    names += (names.empty() ? "" : ", ") + (layer.name.empty() ? "(unnamed)" : layer.name);
  }
  throw Iex::InputExc("It has no layer " + (wanted.empty() ? "" : "\"" + wanted + "\" ") +
                      "with a channel R, G, B or Y. Its layers are: " + names);
}

// The names are the Color Interop Forum's.
ExrColorSpace color_space_of(const Imf::MultiPartInputFile& file, int part) {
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
  const std::string own_id = color_id_of(file.header(part));
  const std::string id = own_id.empty() ? color_id_of(file.header(0)) : own_id;
  const auto space = spaces.find(id.substr(0, id.rfind('_')));  // drops the suffix _scene or _display
  if (space != spaces.end()) return {space->second, ""};
  for (const int index : {part, 0}) {
    if (Imf::hasChromaticities(file.header(index))) return {Imf::chromaticities(file.header(index)), id};
  }
  return {{}, id};
}

}  // namespace tonemap::gst
