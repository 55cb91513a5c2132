// One run of the element, from start to stop. Only the streaming thread calls it, and failures are exceptions.
#pragma once

#include <gst/base/gstbasetransform.h>

#include <memory>
#include <optional>

#include "core/framing.h"
#include "gst/caps/light_levels.h"
#include "gst/dolby/dolby_meta.h"
#include "gst/element/bayer_parser.h"
#include "gst/element/downstream.h"
#include "gst/element/reframer.h"
#include "gst/element/runner.h"
#include "gst/element/warnings.h"
#include "gst/memory/gpu.h"
#include "gst/memory/row_stride.h"
#include "gst/properties/property_store.h"

namespace tonemap::gst {

class Transformer {
 public:
  // Chooses the backend, and opens the GPU if one is to be used.
  Transformer(GstBaseTransform* element, PropertyStore& store, GpuSharing& sharing);

  Caps choose_output(const GstCaps* input_caps, const GstCaps* allowed);
  void configure(const GstCaps* input_caps, const GstCaps* output_caps);

  // Whether these caps differ from the present ones in nothing but HDR metadata, which needs no negotiation.
  bool can_ignore(const GstCaps* input_caps) const;

  void propose_allocation(GstQuery* query);
  void decide_allocation(GstQuery* query);
  void note_downstream(GstQuery* answered) { downstream_ = Downstream::from_allocation(answered); }

  // Whether the source marks this frame as corrupt and has sent only part of it, as v4l2src does with Bayer.
  bool drops_as_lost(GstBuffer* input);

  // Call this before the base class sees a buffer. It requests a new negotiation if a property or the buffer's CUDA
  // context has changed.
  void prepare_for(GstBuffer* input);

  // Call this after that negotiation. The base class skips configure() when the caps are unchanged, so this makes up
  // for it.
  void finish_reconfiguring();

  void transform(GstBuffer* input, GstBuffer* output);

  // For a byte segment of Bayer, starts the parser and returns the time segment to send on instead.
  std::optional<GstSegment> start_segment(const GstSegment& segment);
  BayerParser* parser() { return parser_ ? &*parser_ : nullptr; }

  // Prepares a buffer for passthrough. Upstream may have made it before passthrough began, with metas that only this
  // element supports.
  Buffer pass(Buffer input) const;

  // Posts every outstanding report and lets go of every input buffer.
  void drain();

  void forget_scene();

  Reframer& reframer() { return reframer_; }

  // Call this after new caps or a new stream. If the next frame has no Dolby Vision metadata, the held metadata is
  // dropped.
  void stop_holding_dolby() { stops_holding_dolby_ = true; }

 private:
  struct Stream {
    VideoCaps input;
    VideoCaps output;
    bool converts_only;  // hdr-only is set and the input is SDR, but the output has another format or geometry
    StreamConfig config;
  };

  GstElement* element() const { return GST_ELEMENT(base_); }
  int device_id() const;
  CapsOptions caps_options(const GstCaps* input_caps) const;
  Caps preferred_output(const GstCaps* input_caps, const GstCaps* allowed) const;
  void follow_geometry(GstBuffer* input);
  void follow_picture(GstBuffer* input, GstBuffer* output, const Framing& framing, bool interlaced);
  Settings frame_settings() const;
  void follow_dolby(GstBuffer* input);
  bool has_to_draw(GstBuffer* buffer) const;
  double seconds_since_previous(const GstBuffer* input, const GstVideoInfo& info);
  void finish_frame();
  void log_path();
  void post_reports(bool wait);
  void drop_runner();

  GstBaseTransform* base_;
  PropertyStore& store_;
  GpuSharing& sharing_;
  Options start_options_;
  bool uses_cuda_ = false;
  std::unique_ptr<Gpu> gpu_;  // the CPU engine also needs it, to write CUDA memory
  std::unique_ptr<Runner> runner_;
  std::unique_ptr<SceneState> saved_scene_;  // carries the scene from one runner to the next
  std::optional<Stream> stream_;
  std::optional<BayerParser> parser_;
  GstSegment parsed_segment_{};
  Report report_{};
  FramePath logged_path_;
  RowStride row_stride_;
  Warnings warnings_;
  Reframer reframer_;
  CapsOptions geometry_options_;  // the geometry that the output's caps are known to suit
  Downstream downstream_;
  LightLevels light_levels_;  // the metadata that was put in the HDR output caps
  SharedDolby dolby_;
  bool stops_holding_dolby_ = false;
  bool is_passthrough_ = false;
  bool offered_overlays_ = false;
  bool needs_reconfigure_ = false;
  gsize latest_input_bytes_ = 1;  // the size of the latest frame that was not marked as corrupt
  bool is_first_frame_ = true;    // the present runner has not had a frame yet
  bool restart_ = true;
  bool has_reports_ = false;
  GstClockTime previous_timestamp_ = GST_CLOCK_TIME_NONE;
};

}  // namespace tonemap::gst
