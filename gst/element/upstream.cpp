#include "gst/element/upstream.h"

#include <utility>

#include "gst/handles.h"

namespace tonemap::gst {

void Upstream::ask() {
  // A file's source always answers. v4l2src does not if its camera has no fixed frame rate.
  gboolean is_live = TRUE;
  const MiniRef<GstQuery> latency(gst_query_new_latency());
  if (gst_pad_peer_query(sink_pad_, latency.get())) gst_query_parse_latency(latency.get(), &is_live, nullptr, nullptr);
  is_live_ = is_live != FALSE;
  colors_ = ask_upstream_for_colors(sink_pad_);
  holds_colors_ = false;
}

void Upstream::follow(GstBuffer* frame) {
  BitstreamColors own = colors_of(frame);
  if (!std::exchange(holds_colors_, true) || own.says_anything()) colors_ = std::move(own);
}

void Upstream::add_to(Description& input) const {
  input.is_live = is_live_;
  input.dolby = colors_.dolby ? std::optional(colors_.dolby->profile) : std::nullopt;
  input.preferred_transfer = colors_.preferred_transfer;
}

}  // namespace tonemap::gst
