#include "gst/metas/reframer.h"

#include <algorithm>
#include <utility>

#include "core/settings/framing.h"
#include "gst/memory/mapped_frame.h"

namespace tonemap::gst {
namespace {

static_assert(static_cast<int>(Direction::kAuto) == GST_VIDEO_ORIENTATION_AUTO);

GstTagList* tags_of(GstEvent* event) {
  GstTagList* tags = nullptr;
  gst_event_parse_tag(event, &tags);
  return tags;
}

}  // namespace

void Reframer::set_follows_tag(bool follows_tag) {
  if (std::exchange(follows_tag_, follows_tag) == follows_tag) return;
  for (const std::optional<Tag>& tag : orientation_tags_) {
    if (tag) gst_pad_store_sticky_event(source_pad_, as_sent_on(tag->event.get()).get());
  }
}

void Reframer::follow_crop_meta(GstBuffer* frame, const VideoCaps& caps, Adviser& adviser) {
  const GstVideoCropMeta* meta = gst_buffer_get_video_crop_meta(frame);
  meta_crop_ = {};
  meta_frame_ = caps.size;
  if (meta == nullptr || pending_crop(frame, caps.info) != nullptr) return;
  const auto pixels = [](guint value) { return static_cast<int>(std::min<guint>(value, 2 * kMaxSidePixels)); };
  const Rect wanted{pixels(meta->x), pixels(meta->y), pixels(meta->width), pixels(meta->height)};
  const Rect inside = wanted.clipped_to(caps.size.width, caps.size.height);
  if (!inside.empty()) meta_crop_ = inside;
  if ((inside.empty() || inside != wanted) && !std::exchange(has_warned_, true)) {
    adviser.add(Warning::Cause::kInput, "The crop meta " + text_of(wanted) +
                                            " is empty or reaches outside the frame of " + text_of(caps.size) +
                                            "; what lies inside is shown, or else the whole frame");
  }
}

Event Reframer::follow_tags(Event event) {
  GstVideoOrientationMethod method = GST_VIDEO_ORIENTATION_IDENTITY;
  if (!gst_video_orientation_from_tag(tags_of(event.get()), &method)) return event;
  std::optional<Tag>& kept = orientation_tags_.at(gst_tag_list_get_scope(tags_of(event.get())));
  return as_sent_on(kept.emplace(Tag{std::move(event), static_cast<Direction>(method)}).event.get());
}

Direction Reframer::orientation() const {
  for (const GstTagScope scope : {GST_TAG_SCOPE_STREAM, GST_TAG_SCOPE_GLOBAL}) {
    if (const std::optional<Tag>& tag = orientation_tags_.at(scope)) return tag->direction;
  }
  return Direction::kIdentity;
}

void Reframer::add_to(Description& input) const {
  input.picture = input.size == meta_frame_ ? meta_crop_ : Rect{};
  input.orientation = orientation();
}

Event Reframer::as_sent_on(GstEvent* tags) const {
  if (!follows_tag_) return Event(gst_event_ref(tags));
  GstTagList* upright = gst_tag_list_copy(tags_of(tags));
  gst_tag_list_add(upright, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, "rotate-0", nullptr);
  return Event(gst_event_new_tag(upright));
}

}  // namespace tonemap::gst
