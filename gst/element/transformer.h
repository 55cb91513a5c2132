// One run of the element, from start to stop. Only the streaming thread calls it, and failures are exceptions.
#pragma once

#include <gst/base/gstbasetransform.h>

#include <memory>
#include <optional>

#include "gst/element/backend.h"
#include "gst/element/bayer_parser.h"
#include "gst/element/downstream.h"
#include "gst/element/negotiator.h"
#include "gst/element/reporter.h"
#include "gst/element/upstream.h"
#include "gst/memory/row_stride.h"
#include "gst/metas/reframer.h"

namespace tonemap::gst {

class Transformer {
 public:
  Transformer(GstBaseTransform* element, PropertyStore& store, GpuSharing& sharing);

  // Call this for new caps and for a new stream, before the base class sees the event.
  void start_over(bool is_new_stream);
  Event follow_tags(Event event);

  Caps choose_output(const GstCaps* input_caps, const GstCaps* allowed);
  void configure(const GstCaps* input_caps, const GstCaps* output_caps);

  // Whether these caps differ from the present ones in nothing but HDR metadata, which needs no negotiation.
  bool can_ignore(const GstCaps* input_caps) const;

  void propose_allocation(GstQuery* query);
  void decide_allocation(GstQuery* query);
  void note_downstream(GstQuery* answered) { downstream_.note_allocation(answered); }

  // Whether the source marks this frame as corrupt and has sent only part of it, as v4l2src does with Bayer.
  bool drops_as_lost(GstBuffer* input);

  // Call this before the base class sees a buffer. It requests a new negotiation if one is needed.
  void prepare_for(GstBuffer* input);

  // Call this after that negotiation. The base class skips configure() when the caps are unchanged, so this makes up
  // for it.
  void finish_reconfiguring();

  void transform(GstBuffer* input, GstBuffer* output);
  Buffer pass(Buffer input);

  // For a byte segment of Bayer, starts the parser and returns the time segment to send on instead.
  std::optional<GstSegment> start_segment(const GstSegment& segment);
  BayerParser* parser() { return parser_ ? &*parser_ : nullptr; }

  // Posts every outstanding report and lets go of every input buffer.
  void drain();

  void forget_scene();

 private:
  struct Pads {
    VideoCaps input;
    VideoCaps output;
  };

  // What starts afresh with each engine.
  struct EngineRun {
    RowStride row_stride;
    FramePath logged_path;
    gsize latest_input_bytes = 1;  // the size of the latest frame that was not marked as corrupt
    bool is_first_frame = true;
  };

  GstElement* element() const { return GST_ELEMENT(base_); }
  void renew_options();
  VideoCaps described(VideoCaps input) const;
  void prepare_mapper(const Pads& pads);
  void follow_picture(GstBuffer* input, GstBuffer* output, const Pads& pads);
  void finish_frame();
  void log_path();
  void post_warnings();

  GstBaseTransform* base_;
  PropertyStore& store_;
  Options options_;  // a copy that holds for a whole negotiation and frame
  ActiveBackend backend_;
  std::unique_ptr<Runner> runner_;  // null in passthrough
  Reporter reporter_;
  Mapper mapper_;  // after all that holds a CUDA context, which must outlive the engine
  Negotiator negotiator_;
  Upstream upstream_;
  Reframer reframer_;
  Downstream downstream_;
  std::optional<Pads> pads_;
  std::optional<BayerParser> parser_;
  GstSegment parsed_segment_{};
  EngineRun run_;
  bool needs_reconfigure_ = false;
  bool has_lost_frame_ = false;
};

}  // namespace tonemap::gst
