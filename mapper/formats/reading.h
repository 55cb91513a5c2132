// Decides what the codes of an input and an output mean, and whether the input is tone mapped at all.
#pragma once

#include <cstdint>

#include "mapper/formats/description.h"
#include "mapper/options/options.h"

namespace tonemap {

enum class Treatment : std::uint8_t {
  kMapped,     // the method applies
  kConverted,  // finished SDR under method=auto: it gets no curve, but corrections, filters and a table apply
  kSpared,     // SDR under hdr-only: it is framed and converted, and nothing else
};

// How an input is taken.
struct Reading {
  VideoFormat format;
  ColorTags tags;     // as stated or overridden, with the defaults filled in
  bool has_transfer;  // false if the transfer function was guessed
  Treatment treatment;
  bool ignores_table;  // lut-file is set, but the treatment leaves it out
  bool feeds_table;    // method=none hands the codes of SDR to lut-file, as a camera maker's table for log needs

  // Whether the input has nothing above white, as opposed to HDR video, linear floats and Bayer.
  bool is_sdr() const { return !format.has_highlights(); }

  // Deep Y'CbCr without a transfer function is often HDR that has lost its tags.
  bool may_be_hdr() const {
    return !has_transfer && format.pixels->family == Family::kYuv && format.pixels->depth_bits > 8;
  }

  bool operator==(const Reading&) const = default;
};

// Throws std::runtime_error for tags that are not supported.
Reading read_input(const Description& input, const Options& options);

// The tags and the chroma siting that an output gets where nobody asks for others.
ColorTags free_tags(const Reading& input, const NamedFormat& output);
ChromaSiting free_siting(const Reading& input, const ColorTags& output);

// The tags under which Y'CbCr that is only converted keeps its very codes. They suit a front end that can tag its
// output. Empty if the input has to change anyway.
std::optional<ColorTags> code_keeping_tags(const Reading& input, const PixelFormat& output);

// The output's tags, with the defaults filled in.
ColorTags output_tags(const Description& output, const Reading& input);

// Throws std::runtime_error if the format cannot be written with these colours.
VideoFormat read_output(const Description& output, const Reading& input, const Options& options);

// The input's format as the engine is to take it, which may borrow the output's colours so that codes stay as they are.
VideoFormat engine_input(const Reading& input, const Colorimetry& output);

// The settings that remain under the input's treatment.
Settings treated_settings(const Settings& settings, const Reading& input);

}  // namespace tonemap
