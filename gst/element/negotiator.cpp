#include "gst/element/negotiator.h"

#include <utility>

#include "gst/caps/negotiation.h"
#include "gst/messages.h"
#include "gst/nvmm/nvmm_caps.h"

namespace tonemap::gst {

OutputWish Negotiator::wish_for(const VideoCaps& input) const {
  const Reading reading = failing_as(GST_STREAM_ERROR_FORMAT, [&] { return read_input(input, options_); });
  const bool has_colored_palette = options_.palette != Palette::kGray && options_.palette != Palette::kBlackHot;
  const bool keeps_geometry = options_.crop.empty() && options_.lens_model == LensModel::kNone &&
                              direction_of(input, options_) == Direction::kIdentity;
  return {.reading = reading,
          .wants_color = has_colored_palette || options_.view == View::kFalseColor || options_.lut,
          .may_pass = reading.treatment == Treatment::kSpared && keeps_geometry};
}

// Of the crop's place, only the parity of its first row matters to caps, as it decides the field order.
Framing Negotiator::framing_for(const VideoCaps& input) const {
  const Rect shown = failing_as(GST_RESOURCE_ERROR_SETTINGS, [&] { return mapper_.shown_part(input, options_); });
  const int first_row = GST_VIDEO_INFO_IS_INTERLACED(&input.info) ? shown.y % 2 : 0;
  return {{0, first_row, shown.width, shown.height}, turn_of(direction_of(input, options_))};
}

LightLevels Negotiator::light_levels_for(const VideoCaps& input, const Reading& reading,
                                         const VideoCaps& output) const {
  if (!h273::is_hdr(output.colors.tags.transfer)) return {};
  const VideoFormat format =
      failing_as(GST_STREAM_ERROR_FORMAT, [&] { return read_output(output, reading, options_); });
  return output_light_levels(reading, input.light_levels, format.colorimetry, options_);
}

Caps Negotiator::choose(const GstCaps* input_caps, const VideoCaps& input, const GstCaps* allowed, int device_id) {
  const OutputWish wish = wish_for(input);
  const Caps possible = with_peers_nvmm(allowed, base_->srcpad, input_caps);
  prefer_device_surfaces(possible.get(), device_id);
  const auto best_of = [&](const Caps& caps) {
    return choose_output_caps(input_caps, input, caps.get(), wish, framing_for(input));
  };
  Caps chosen = best_of(possible);
  if (gst_caps_is_empty(chosen.get())) return chosen;
  if (const Caps surfaces = nvmm_if_peer_refuses(chosen.get(), possible.get(), base_->srcpad)) {
    chosen = best_of(surfaces);
  }
  if (h273::is_hdr(tags_at(chosen.get()).transfer)) {
    add_light_levels(chosen.get(), light_levels_for(input, wish.reading, parse_caps(chosen.get(), "output")));
  }
  return chosen;
}

void Negotiator::settle(const VideoCaps& input, const VideoCaps& output) {
  wish_ = wish_for(input);
  framing_ = framing_for(input);
  light_levels_ = light_levels_for(input, wish_.reading, output);
}

bool Negotiator::is_outdated(const VideoCaps& input, const VideoCaps& output, int device_id) {
  const OutputWish wish = wish_for(input);
  if (wish != wish_ || light_levels_for(input, wish.reading, output) != light_levels_) return true;
  const Framing framing = framing_for(input);
  return std::exchange(framing_, framing) != framing && has_other_best_caps(input, device_id);
}

bool Negotiator::has_other_best_caps(const VideoCaps& input, int device_id) {
  const Caps input_caps(gst_pad_get_current_caps(base_->sinkpad));
  const Caps output_caps(gst_pad_get_current_caps(base_->srcpad));
  if (!input_caps || !output_caps) return false;
  const Caps allowed(
      gst_pad_peer_query_caps(base_->srcpad, opposite_caps(GST_PAD_SINK, input_caps.get(), nullptr).get()));
  return !gst_caps_is_equal(choose(input_caps.get(), input, allowed.get(), device_id).get(), output_caps.get());
}

}  // namespace tonemap::gst
