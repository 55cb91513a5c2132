#include "gst/element/transformer.h"

#include <algorithm>
#include <utility>

#include "core/sensor/sensor_plan.h"
#include "gst/caps/negotiation.h"
#include "gst/element/debug_text.h"
#include "gst/memory/allocation.h"
#include "gst/memory/mapped_frame.h"
#include "gst/messages.h"
#include "gst/metas/overlays.h"
#include "gst/metas/placed_metas.h"

namespace tonemap::gst {
namespace {

bool is_interlaced(const GstBuffer* buffer, const GstVideoInfo& info) {
  return info.interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ||
         (info.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
          GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED));
}

FrameTime time_of(const GstBuffer* buffer, const GstVideoInfo& info) {
  FrameTime time{.timestamp = GST_BUFFER_PTS(buffer)};
  if (GST_BUFFER_PTS_IS_VALID(buffer)) time.seconds = static_cast<double>(GST_BUFFER_PTS(buffer)) / GST_SECOND;
  if (info.fps_n > 0) time.period_seconds = static_cast<double>(info.fps_d) / info.fps_n;
  return time;
}

}  // namespace

Transformer::Transformer(GstBaseTransform* element, PropertyStore& store, GpuSharing& sharing)
    : base_(element),
      store_(store),
      options_(store.start()),
      backend_(GST_ELEMENT(element), sharing, options_),
      reporter_(GST_ELEMENT(element), store),
      mapper_("put dolbyrpuparse before the decoder", [this] { drain(); }),
      negotiator_(element, mapper_, options_),
      upstream_(element->sinkpad),
      reframer_(element->srcpad) {
  renew_options();
  store_.update_facts(
      [&](StreamFacts& facts) { facts.active_backend = backend_.uses_cuda() ? Backend::kCuda : Backend::kCpu; });
}

void Transformer::renew_options() {
  const int threads = options_.threads;  // it is read only when the element starts
  options_ = store_.options();
  options_.threads = threads;
  reframer_.set_follows_tag(options_.direction == Direction::kAuto);
}

VideoCaps Transformer::described(VideoCaps input) const {
  upstream_.add_to(input);
  reframer_.add_to(input);
  return input;
}

void Transformer::start_over(bool is_new_stream) {
  if (is_new_stream) reframer_.forget_stream_tags();
  store_.update_facts([&](StreamFacts& facts) { facts.orientation = reframer_.orientation(); });
  renew_options();
  upstream_.ask();
  // A crop that was set since the latest frame fitted that frame, so the mapper is to clip it if the next is smaller.
  if (pads_) mapper_.shown_part(pads_->input, options_);
}

Event Transformer::follow_tags(Event event) {
  Event sent_on = reframer_.follow_tags(std::move(event));
  store_.update_facts([&](StreamFacts& facts) { facts.orientation = reframer_.orientation(); });
  return sent_on;
}

Caps Transformer::choose_output(const GstCaps* input_caps, const GstCaps* allowed) {
  const VideoCaps input = described(parse_caps(input_caps, "frame", options_.overrides_transfer()));
  return negotiator_.choose(input_caps, input, allowed, backend_.device_id());
}

void Transformer::configure(const GstCaps* input_caps, const GstCaps* output_caps) {
  const Pads pads{described(parse_caps(input_caps, "frame", options_.overrides_transfer())),
                  parse_caps(output_caps, "output")};
  negotiator_.settle(pads.input, pads.output);
  const bool passes = negotiator_.wish().may_pass && gst_caps_is_equal(input_caps, output_caps);
  needs_reconfigure_ = false;
  gst_base_transform_set_passthrough(base_, passes);
  // Upstream must query allocation again, because in passthrough mode downstream answers that query.
  if (pads_ && passes != !runner_) gst_base_transform_reconfigure_sink(base_);
  const VideoFormat& format = negotiator_.wish().reading.format;
  store_.update_facts([&](StreamFacts& facts) {
    facts.picture_size = checked_crop(pads.input.picture, pads.input.size).size();
    facts.input = passes ? std::nullopt : std::optional(format);
    facts.framing.reset();
  });
  if (passes) {
    GST_DEBUG_OBJECT(base_, "Passing SDR through, because of hdr-only: %" GST_PTR_FORMAT, input_caps);
    mapper_.bypass();
    runner_.reset();
    pads_ = pads;
    return;
  }

  check_levels(options_, &format);
  if (format.pixels->family != Family::kBayer) parser_.reset();
  if (parser_) parser_->set_caps(pads.input);
  runner_ = backend_.make_runner(pads.input, pads.output);
  failing_as(GST_STREAM_ERROR_FORMAT, [&] { return read_output(pads.output, negotiator_.wish().reading, options_); });
  prepare_mapper(pads);
  pads_ = pads;
  mapper_.engine()->reserve(mapper_.settings());
  GST_DEBUG_OBJECT(
      base_, "Negotiated %s to %s on the %s back end", describe(mapper_.config().input, pads.input.memory).c_str(),
      describe(mapper_.config().output, pads.output.memory).c_str(), backend_.uses_cuda() ? "CUDA" : "CPU");
}

void Transformer::prepare_mapper(const Pads& pads) {
  if (!mapper_.prepare(pads.input, pads.output, options_, runner_->device())) return;
  GST_DEBUG_OBJECT(base_, "Allocated an engine for %s to %s", text_of(pads.input.size).c_str(),
                   text_of(pads.output.size).c_str());
  run_ = {};
}

bool Transformer::can_ignore(const GstCaps* input_caps) const {
  const Caps present(gst_pad_get_current_caps(base_->sinkpad));
  // From PQ to PQ, the output's metadata may be the input's.
  const bool may_pass_it_on = mapper_.config().input.colorimetry.transfer == Transfer::kPq &&
                              mapper_.config().output.colorimetry.transfer == Transfer::kPq;
  return runner_ && present && gst_pad_has_current_caps(base_->srcpad) && !may_pass_it_on &&
         gst_caps_is_equal(without_hdr_metadata(present.get()).get(), without_hdr_metadata(input_caps).get());
}

void Transformer::propose_allocation(GstQuery* query) {
  propose_pool(query, backend_.gpu(), backend_.uses_cuda());
  if (pads_) downstream_.offer_metas(query, pads_->input, pads_->output);
}

void Transformer::decide_allocation(GstQuery* query) {
  GstCaps* caps = nullptr;
  gst_query_parse_allocation(query, &caps, nullptr);
  if (caps != nullptr && memory_of(caps) == Memory::kCuda) backend_.open_gpu_for_output();
  note_downstream(query);
  decide_pool(query, backend_.gpu(), backend_.uses_cuda(), backend_.device_id());
}

bool Transformer::drops_as_lost(GstBuffer* input) {
  const gsize bytes = gst_buffer_get_size(input);
  if (!GST_BUFFER_FLAG_IS_SET(input, GST_BUFFER_FLAG_CORRUPTED)) {
    run_.latest_input_bytes = std::max<gsize>(bytes, 1);
    return false;
  }
  if (bytes >= run_.latest_input_bytes || !runner_) return false;
  if (!std::exchange(has_lost_frame_, true)) {
    post_warning(element(),
                 Failure(GST_STREAM_ERROR_DECODE,
                         "The source marked a frame as corrupt and sent only part of it; such frames are dropped"));
  }
  return true;
}

void Transformer::prepare_for(GstBuffer* input) {
  renew_options();
  upstream_.follow(input);
  if (pads_) {
    VideoCaps& caps = pads_->input;
    if (gst_buffer_get_size(input) > 0) reframer_.follow_crop_meta(input, caps, mapper_.adviser());
    caps = described(caps);
    store_.update_facts([&](StreamFacts& facts) { facts.picture_size = checked_crop(caps.picture, caps.size).size(); });
    if (negotiator_.is_outdated(caps, pads_->output, backend_.device_id())) needs_reconfigure_ = true;
  }
  if (backend_.follow_context(input, mapper_)) needs_reconfigure_ = true;
  if (!needs_reconfigure_) return;
  gst_base_transform_set_passthrough(base_, FALSE);  // in passthrough, the base class would not ask for a pool
  gst_base_transform_reconfigure_src(base_);
}

void Transformer::finish_reconfiguring() {
  if (!needs_reconfigure_) return;
  const Caps input(gst_pad_get_current_caps(base_->sinkpad));
  const Caps output(gst_pad_get_current_caps(base_->srcpad));
  if (input && output) configure(input.get(), output.get());
}

void Transformer::transform(GstBuffer* input, GstBuffer* output) {
  if (!runner_ || !pads_) throw Failure(GST_STREAM_ERROR_FORMAT, "A buffer came before its caps were accepted");
  Pads pads = *pads_;
  pads.input.interlaced = is_interlaced(input, pads.input.info);
  prepare_mapper(pads);
  if (layout_meta(input) == nullptr && !pads.input.on_device) {
    pads.input.info = run_.row_stride.layout_of(input, pads.input);
  }
  follow_picture(input, output, pads);
  const FrameTime time = time_of(input, pads.input.info);
  const bool must_wait = runner_->submit({input, pads.input}, {output, pads.output}, {.dolby = upstream_.dolby()}, time,
                                         mapper_) == Readiness::kAfterFinish;
  if (must_wait) finish_frame();
  fill_spare_chroma_row(output, pads.output);
  log_path();
  post_warnings();
  if (downstream_.leaves_overlays(output, pads.input, pads.output)) {
    draw_overlays(output, pads.output, mapper_.config().output.colorimetry, mapper_.settings());
  }
  if (options_.report) reporter_.expect_report();
  // A message takes as long to build as a frame takes on the GPU, so it is built while waiting for the next frame. A
  // first frame may be the only one, as in a paused pipeline, so its message is not put off. Once messages are turned
  // off, no later frame looks for the last ones.
  const bool defers_report = !std::exchange(run_.is_first_frame, false) && must_wait && options_.report;
  if (!defers_report) reporter_.post(*mapper_.engine(), !options_.report);
}

// Makes the output's metas and flags describe the picture as it is framed.
void Transformer::follow_picture(GstBuffer* input, GstBuffer* output, const Pads& pads) {
  const Framing framing = mapper_.framing();
  store_.update_facts([&](StreamFacts& facts) { facts.framing = framing; });
  move_placed_metas(input, pads.input, output, pads.output, framing, options_.direction == Direction::kAuto);
  if (pads.input.interlaced && framing.swaps_fields()) GST_BUFFER_FLAGS(output) ^= GST_VIDEO_BUFFER_FLAG_TFF;
}

// Posts the earlier frames' messages while the GPU works, and then waits for it.
void Transformer::finish_frame() {
  Engine& engine = *mapper_.engine();
  try {
    reporter_.post(engine, false);
  } catch (...) {
    engine.finish();  // the base class is about to release the output buffer
    throw;
  }
  engine.finish();
}

void Transformer::log_path() {
  if (gst_debug_category_get_threshold(GST_CAT_DEFAULT) < GST_LEVEL_DEBUG) return;
  const FramePath path = mapper_.engine()->latest_path();
  if (std::exchange(run_.logged_path, path) != path) GST_DEBUG_OBJECT(base_, "%s", describe(path).c_str());
}

void Transformer::post_warnings() {
  while (const std::optional<Warning> warning = mapper_.adviser().take_oldest()) {
    const bool is_of_input = warning->cause == Warning::Cause::kInput;
    post_warning(element(), is_of_input ? Failure(GST_STREAM_ERROR_FORMAT, warning->text)
                                        : Failure(GST_RESOURCE_ERROR_SETTINGS, warning->text));
  }
}

Buffer Transformer::pass(Buffer input) {
  if (!pads_) return input;
  const auto& described = pads_->input;
  mapper_.adviser().check_input(described, negotiator_.wish().reading);
  post_warnings();
  return downstream_.pass(std::move(input), described);
}

std::optional<GstSegment> Transformer::start_segment(const GstSegment& segment) {
  if (!pads_ || pads_->input.pixels().family != Family::kBayer || segment.format != GST_FORMAT_BYTES) {
    parser_.reset();
    return std::nullopt;
  }
  // Without a flush, a further byte segment carries on where the last one ended.
  if (!parser_) parsed_segment_ = parser_.emplace(base_->sinkpad, pads_->input, segment.start).time_segment();
  return parsed_segment_;
}

void Transformer::drain() {
  Engine* engine = mapper_.engine();
  if (engine == nullptr) return;
  reporter_.post(*engine, true);
  engine->finish();
}

void Transformer::forget_scene() {
  mapper_.forget_scene();
  run_.is_first_frame = true;
  parser_.reset();
}

}  // namespace tonemap::gst
