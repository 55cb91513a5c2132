// Chooses the output's caps, and notices when they no longer suit the input or the properties.
#pragma once

#include <gst/base/gstbasetransform.h>

#include <optional>

#include "gst/caps/output_choice.h"
#include "mapper/mapper.h"

namespace tonemap::gst {

// In each function, `input` has all that is known of the input, and not only what its caps say.
class Negotiator {
 public:
  Negotiator(GstBaseTransform* element, Mapper& mapper, const Options& options)
      : base_(element), mapper_(mapper), options_(options) {}

  // NVMM output is made on the GPU with `device_id`.
  Caps choose(const GstCaps* input_caps, const VideoCaps& input, const GstCaps* allowed, int device_id);

  // Call this with the outcome of a negotiation.
  void settle(const VideoCaps& input, const VideoCaps& output);
  const OutputWish& wish() const { return wish_; }

  // Whether the pads must negotiate again. A pan or a zoom that leaves the output's caps as they are needs no
  // negotiation, and so keeps its pool.
  bool is_outdated(const VideoCaps& input, const VideoCaps& output, int device_id);

 private:
  OutputWish wish_for(const VideoCaps& input) const;
  Framing framing_for(const VideoCaps& input) const;
  LightLevels light_levels_for(const VideoCaps& input, const Reading& reading, const VideoCaps& output) const;
  bool has_other_best_caps(const VideoCaps& input, int device_id);

  GstBaseTransform* base_;
  Mapper& mapper_;
  const Options& options_;
  // What the present caps were chosen for.
  OutputWish wish_{};
  Framing framing_;
  LightLevels light_levels_;
};

}  // namespace tonemap::gst
