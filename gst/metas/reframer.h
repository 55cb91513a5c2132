// Follows the crop metas and the orientation tags of a stream.
#pragma once

#include <array>

#include "gst/caps/video_caps.h"
#include "gst/handles.h"
#include "mapper/advice.h"

namespace tonemap::gst {

using Event = MiniRef<GstEvent>;

class Reframer {
 public:
  explicit Reframer(GstPad* source_pad) : source_pad_(source_pad) {}

  // Says whether the element turns the picture as the tag asks. If so, downstream is no longer asked to.
  void set_follows_tag(bool follows_tag);

  // Notes the crop meta of a frame, or that it has none.
  void follow_crop_meta(GstBuffer* frame, const VideoCaps& caps, Adviser& adviser);

  // Takes a tag event, and returns the one to send on.
  Event follow_tags(Event event);
  void forget_stream_tags() { orientation_tags_[GST_TAG_SCOPE_STREAM].reset(); }

  Direction orientation() const;
  void add_to(Description& input) const;

 private:
  Event as_sent_on(GstEvent* tags) const;

  GstPad* source_pad_;
  bool follows_tag_ = false;
  Rect meta_crop_;
  Size meta_frame_;  // the size of the frame that meta_crop_ came with
  bool has_warned_ = false;
  // The latest events that had an orientation, and what it was, by GstTagScope.
  struct Tag {
    Event event;
    Direction direction;
  };
  std::array<std::optional<Tag>, 2> orientation_tags_;
};

}  // namespace tonemap::gst
