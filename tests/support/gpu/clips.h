// Real clips, and the frames that pipelines make of them.
#pragma once

#include <string>
#include <vector>

#include "tests/support/buffers.h"

namespace test {

using Samples = std::vector<tonemap::gst::MiniRef<GstSample>>;

// The tests' own HDR clip, and any HEVC MP4 files that TONEMAP_HEVC_CLIPS lists with colons between them.
std::vector<std::string> hevc_clips();

// Over the rows of two frames of the same format and size. It is far quicker than comparing their pictures.
double largest_byte_difference(GstSample* one, GstSample* other);

}  // namespace test
