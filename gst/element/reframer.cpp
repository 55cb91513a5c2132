#include "gst/element/reframer.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "core/framing.h"
#include "gst/memory/mapped_frame.h"
#include "gst/messages.h"

namespace tonemap::gst {
namespace {

static_assert(static_cast<int>(Direction::kAuto) == GST_VIDEO_ORIENTATION_AUTO);

GstTagList* tags_of(GstEvent* event) {
  GstTagList* tags = nullptr;
  gst_event_parse_tag(event, &tags);
  return tags;
}

std::optional<Direction> tagged_direction(GstEvent* event) {
  GstVideoOrientationMethod method = GST_VIDEO_ORIENTATION_IDENTITY;
  if (event == nullptr || !gst_video_orientation_from_tag(tags_of(event), &method)) return std::nullopt;
  return static_cast<Direction>(method);
}

}  // namespace

void Reframer::renew() {
  if (std::exchange(geometry_, store_.geometry()).follows_tag == geometry_.follows_tag) return;
  for (const Event& tags : orientation_tags_) {
    if (tags) gst_pad_store_sticky_event(source_pad_, as_sent_on(tags.get()).get());
  }
}

void Reframer::follow_crop_meta(GstBuffer* frame, const VideoCaps& caps, Warnings& warnings) {
  const GstVideoCropMeta* meta = gst_buffer_get_video_crop_meta(frame);
  Rect crop;
  if (meta != nullptr && pending_crop(frame, caps.info) == nullptr) {
    const auto pixels = [](guint value) { return static_cast<int>(std::min<guint>(value, 2 * kMaxSidePixels)); };
    const Rect wanted{pixels(meta->x), pixels(meta->y), pixels(meta->width), pixels(meta->height)};
    crop = wanted.clipped_to(caps.info.width, caps.info.height);
    if (crop.empty() || crop != wanted) warnings.note_bad_crop_meta(wanted, caps.size());
  }
  if (crop == meta_crop_ && caps.size() == meta_frame_) return;
  meta_crop_ = crop;
  meta_frame_ = caps.size();
  store_.set_picture_size(picture_in(caps.size()).size());
}

Event Reframer::follow_tags(Event event) {
  if (!tagged_direction(event.get())) return event;
  Event& kept = orientation_tags_.at(gst_tag_list_get_scope(tags_of(event.get())));
  kept = std::move(event);
  const std::optional<Direction> of_stream = tagged_direction(orientation_tags_[GST_TAG_SCOPE_STREAM].get());
  store_.set_tagged_direction(of_stream.value_or(tagged_direction(kept.get()).value_or(Direction::kIdentity)));
  return as_sent_on(kept.get());
}

void Reframer::forget_tags() {
  orientation_tags_[GST_TAG_SCOPE_STREAM].reset();
  store_.set_tagged_direction(
      tagged_direction(orientation_tags_[GST_TAG_SCOPE_GLOBAL].get()).value_or(Direction::kIdentity));
}

Event Reframer::as_sent_on(GstEvent* tags) const {
  if (!geometry_.follows_tag) return Event(gst_event_ref(tags));
  GstTagList* upright = gst_tag_list_copy(tags_of(tags));
  gst_tag_list_add(upright, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, "rotate-0", nullptr);
  return Event(gst_event_new_tag(upright));
}

Rect Reframer::picture_in(Size frame) const {
  return meta_crop_.empty() || frame != meta_frame_ ? Rect{0, 0, frame.width, frame.height} : meta_crop_;
}

Rect Reframer::crop_in(Size frame) const try {
  const Rect picture = picture_in(frame);
  const Rect crop = checked_crop(geometry_.crop, picture.size()).moved_by(picture.x, picture.y);
  return crop.size() == frame ? Rect{} : crop;
} catch (const std::runtime_error& cause) {
  throw Failure(GST_RESOURCE_ERROR_SETTINGS, cause.what());
}

void Reframer::add_to(CapsOptions& options, Size frame) const {
  options.crop_size = crop_in(frame).size();
  options.turn = turn_of(geometry_.direction);
  options.asks_geometry = !geometry_.crop.empty() || geometry_.direction != Direction::kIdentity;
}

void Reframer::add_to(Settings& settings, Size frame) const {
  settings.crop = crop_in(frame);
  settings.direction = geometry_.direction;
  const Rect picture = picture_in(frame);
  settings.metering_region = settings.metering_region.moved_by(picture.x, picture.y);
  for (Point& centre : std::span(settings.probes.centres).first(settings.probes.count)) {
    centre = {centre.x + picture.x, centre.y + picture.y};
  }
}

}  // namespace tonemap::gst
