// What upstream says about its frames outside their caps: whether they are live, and what their bitstream held.
#pragma once

#include "gst/dolby/dolby_meta.h"
#include "mapper/formats/description.h"

namespace tonemap::gst {

class Upstream {
 public:
  explicit Upstream(GstPad* sink_pad) : sink_pad_(sink_pad) {}

  // Call this for new caps and for a new stream.
  void ask();

  // Reads a frame's meta. A frame that has lost it on the way uses that of the previous frame.
  void follow(GstBuffer* frame);

  void add_to(Description& input) const;

  // Null if the frame has no Dolby Vision metadata.
  const DolbyMetadata* dolby() const { return colors_.dolby.get(); }

 private:
  GstPad* sink_pad_;
  bool is_live_ = false;
  BitstreamColors colors_;
  bool holds_colors_ = false;  // they came with a frame of the present stream and caps
};

}  // namespace tonemap::gst
