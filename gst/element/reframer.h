// Follows all that crops or turns a stream: the properties, crop metas and orientation tags.
#pragma once

#include <array>

#include "gst/caps/video_caps.h"
#include "gst/element/warnings.h"
#include "gst/handles.h"
#include "gst/properties/property_store.h"

namespace tonemap::gst {

using Event = MiniRef<GstEvent>;

class Reframer {
 public:
  Reframer(GstPad* source_pad, PropertyStore& store)
      : source_pad_(source_pad), store_(store), geometry_(store.geometry()) {}

  // Takes a copy of the properties, which then holds for a whole negotiation and frame.
  void renew();

  // Notes the crop meta of a frame, or that it has none.
  void follow_crop_meta(GstBuffer* frame, const VideoCaps& caps, Warnings& warnings);

  // Takes a tag event, and returns the one to send on. Under `auto`, that no longer asks for a turn.
  Event follow_tags(Event event);
  void forget_tags();

  // These throw if the crop reaches outside the picture.
  void add_to(CapsOptions& options, Size frame) const;
  // Fills in the crop and the direction, and makes all places relative to the whole frame.
  void add_to(Settings& settings, Size frame) const;

  // The part of a frame that its crop meta leaves, to which users' places are relative.
  Rect picture_in(Size frame) const;

 private:
  Rect crop_in(Size frame) const;
  Event as_sent_on(GstEvent* tags) const;

  GstPad* source_pad_;
  PropertyStore& store_;
  Geometry geometry_;
  Rect meta_crop_;
  Size meta_frame_;                        // the size of the frame that meta_crop_ came with
  std::array<Event, 2> orientation_tags_;  // the latest events that had one, by GstTagScope
};

}  // namespace tonemap::gst
