// What an EXR header says about the colours in its file.
#pragma once

#include <ImfChromaticities.h>
#include <ImfHeader.h>
#include <ImfMultiPartInputFile.h>

#include <string>

namespace tonemap::gst {

struct ExrLayer {
  int part;
  std::string prefix;  // of its channels' names: empty, or ending in a dot
};

// `wanted` may be empty. Then it is plain RGB, else Combined, else the first with colour. Throws, and lists the
// layers, if there is none.
ExrLayer choose_layer(const Imf::MultiPartInputFile& file, const std::string& wanted);

bool has_channel(const Imf::Header& header, const std::string& name);

// From the chromaticities attribute, else from colorInteropID, else Rec.709. Throws if that is not linear light.
Imf::Chromaticities chromaticities_of(const Imf::Header& header);

}  // namespace tonemap::gst
