// What an EXR header says about the colours in its file.
#pragma once

#include <ImfChromaticities.h>
#include <ImfHeader.h>
#include <ImfMultiPartInputFile.h>

#include <array>
#include <string>

namespace tonemap::gst {

struct ExrLayer {
  int part;
  std::string prefix;                   // the prefix of its channels' names: empty, or ending in a dot
  std::array<std::string, 4> channels;  // the whole names of red or grey, green, blue and alpha, which need not exist
  bool is_grey;
};

// Finds the layer called `wanted`. If that is empty, it takes plain RGB, then Combined, then the first layer with
// colour. If there is none, it throws and lists the layers.
ExrLayer choose_layer(const Imf::MultiPartInputFile& file, const std::string& wanted);

bool has_channel(const Imf::Header& header, const std::string& name);

struct ExrColorSpace {
  Imf::Chromaticities chromaticities;
  std::string unknown_id;  // a colorInteropID that names no linear colour space known here, and so was passed over
};

// From colorInteropID, else from the chromaticities attribute, else Rec.709. A part that lacks one takes the first
// part's.
ExrColorSpace color_space_of(const Imf::MultiPartInputFile& file, int part);

}  // namespace tonemap::gst
