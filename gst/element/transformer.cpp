#include "gst/element/transformer.h"

#include <algorithm>
#include <string>
#include <utility>

#include "core/plan/output_plan.h"
#include "core/presets.h"
#include "gst/caps/negotiation.h"
#include "gst/caps/output_choice.h"
#include "gst/element/debug_text.h"
#include "gst/element/overlays.h"
#include "gst/element/placed_metas.h"
#include "gst/element/stats.h"
#include "gst/memory/allocation.h"
#include "gst/memory/mapped_frame.h"
#include "gst/messages.h"
#include "gst/nvmm/nvmm_caps.h"

namespace tonemap::gst {
namespace {

bool is_interlaced(const GstBuffer* buffer, const GstVideoInfo& info) {
  return info.interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ||
         (info.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
          GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED));
}

// Whether upstream may leave cropping to a crop meta. A frame cannot start inside the pixel pair of a packed format,
// and device memory could not be cropped if passthrough began.
bool can_skip_to_any_pixel(const VideoCaps& input) {
  const PixelFormat& pixels = *input.format.pixels;
  return !input.on_device() && pixels.family != Family::kBayer &&
         (pixels.chroma_shift_x == 0 || pixels.plane_count() > 1);
}

CudaUsers cuda_users(const VideoCaps& input, const VideoCaps& output) {
  if (input.memory != Memory::kNvmm && output.memory != Memory::kNvmm) return CudaUsers::kGStreamer;
  return input.memory == Memory::kCuda || output.memory == Memory::kCuda ? CudaUsers::kBoth : CudaUsers::kDeepStream;
}

[[noreturn]] void refuse_cuda(const char* wish, const NoGpu& cause) {
  throw Failure(GST_RESOURCE_ERROR_NOT_FOUND, std::string(wish) + " needs a CUDA GPU, but " + cause.what());
}

}  // namespace

Transformer::Transformer(GstBaseTransform* element, PropertyStore& store, GpuSharing& sharing)
    : base_(element),
      store_(store),
      sharing_(sharing),
      start_options_(store.start()),
      warnings_(GST_ELEMENT(element)),
      reframer_(element->srcpad, store) {
  if (start_options_.backend != Backend::kCpu) {
    try {
      gpu_ = sharing_.open(start_options_.device_id);
      uses_cuda_ = true;
      GST_INFO_OBJECT(base_, "Using CUDA, as there is a usable GPU");
    } catch (const NoGpu& cause) {
      if (start_options_.backend == Backend::kCuda) refuse_cuda("backend=cuda", cause);
      GST_INFO_OBJECT(base_, "Using the CPU, as %s", cause.what());
    }
  }
  store_.set_active_backend(uses_cuda_ ? Backend::kCuda : Backend::kCpu);
}

int Transformer::device_id() const { return gpu_ ? gpu_->device_id() : std::max(start_options_.device_id, 0); }

CapsOptions Transformer::caps_options(const GstCaps* input_caps) const {
  CapsOptions options = store_.caps_options();
  options.dolby = dolby_ ? std::optional(dolby_->profile) : std::nullopt;
  reframer_.add_to(options, parse_input_caps(input_caps, options).size());
  return options;
}

Caps Transformer::preferred_output(const GstCaps* input_caps, const GstCaps* allowed) const {
  const Caps possible = with_peers_nvmm(allowed, base_->srcpad, input_caps);
  prefer_device_surfaces(possible.get(), device_id());
  return choose_output_caps(input_caps, possible.get(), caps_options(input_caps), store_.settings());
}

Caps Transformer::choose_output(const GstCaps* input_caps, const GstCaps* allowed) {
  light_levels_ = light_levels_of(store_.settings(), parse_input_caps(input_caps, caps_options(input_caps)));
  return preferred_output(input_caps, allowed);
}

void Transformer::configure(const GstCaps* input_caps, const GstCaps* output_caps) {
  const CapsOptions options = caps_options(input_caps);
  const VideoCaps input = parse_input_caps(input_caps, options);
  store_.set_picture_size(reframer_.picture_in(input.size()).size());
  reframer_.add_to(geometry_options_, input.size());
  const bool spared = options.hdr_only && input.is_sdr();
  const bool passes = spared && !options.asks_geometry && gst_caps_is_equal(input_caps, output_caps);
  needs_reconfigure_ = false;
  gst_base_transform_set_passthrough(base_, passes);
  // Upstream must query allocation again, because in passthrough mode downstream answers that query.
  if (std::exchange(is_passthrough_, passes) != passes && stream_) gst_base_transform_reconfigure_sink(base_);
  if (passes) {
    GST_DEBUG_OBJECT(base_, "Passing SDR through, because of hdr-only: %" GST_PTR_FORMAT, input_caps);
    drop_runner();
    saved_scene_.reset();
    stream_ = Stream{input, input, spared};
    return;
  }

  store_.set_input(input.format);
  if (input.format.pixels->family != Family::kBayer) parser_.reset();
  if (parser_) parser_->set_caps(input);
  const VideoCaps output = parse_output_caps(output_caps);
  const StreamConfig config = stream_config(input, output, start_options_.threads);
  const CudaUsers users = cuda_users(input, output);
  if (!runner_ || !stream_ || config != stream_->config || users != cuda_users(stream_->input, stream_->output)) {
    drop_runner();  // before the new one is made, so that two engines never hold memory at once
    GST_DEBUG_OBJECT(base_, "Allocating an engine for %" GST_PTR_FORMAT " to %" GST_PTR_FORMAT, input_caps,
                     output_caps);
    runner_ = uses_cuda_ ? gpu_->make_runner(config, users) : make_host_runner(config);
    warnings_.forget_places();
    row_stride_ = {};
    latest_input_bytes_ = 1;
    is_first_frame_ = true;
    logged_path_ = {};
    if (const std::unique_ptr<SceneState> scene = std::move(saved_scene_)) runner_->engine().resume_scene(*scene);
  }
  stream_ = Stream{input, output, spared, config};
  runner_->engine().reserve(frame_settings());
  GST_DEBUG_OBJECT(base_, "Negotiated %s to %s on the %s back end", describe(config.input, input.memory).c_str(),
                   describe(config.output, output.memory).c_str(), uses_cuda_ ? "CUDA" : "CPU");
}

bool Transformer::can_ignore(const GstCaps* input_caps) const {
  const Caps present(gst_pad_get_current_caps(base_->sinkpad));
  // From PQ to PQ, the output's metadata may be the input's.
  const bool may_pass_it_on = stream_ && stream_->input.format.colorimetry.transfer == Transfer::kPq &&
                              stream_->output.format.colorimetry.transfer == Transfer::kPq;
  return runner_ && present && gst_pad_has_current_caps(base_->srcpad) && !may_pass_it_on &&
         gst_caps_is_equal(without_hdr_metadata(present.get()).get(), without_hdr_metadata(input_caps).get());
}

void Transformer::propose_allocation(GstQuery* query) {
  propose_pool(query, gpu_.get(), uses_cuda_);
  GstCaps* caps = nullptr;
  gst_query_parse_allocation(query, &caps, nullptr);
  if (caps != nullptr && stream_ && can_skip_to_any_pixel(stream_->input)) {
    gst_query_add_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, nullptr);
  }
  // Overlays cannot be drawn on NVMM output, so upstream is left to draw them.
  if (caps == nullptr || !has_overlay_feature(caps) || (stream_ && stream_->output.memory == Memory::kNvmm)) return;
  gst_query_add_allocation_meta(query, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, nullptr);
  offered_overlays_ = true;
}

void Transformer::decide_allocation(GstQuery* query) {
  GstCaps* caps = nullptr;
  gst_query_parse_allocation(query, &caps, nullptr);
  try {
    if (!gpu_ && caps != nullptr && memory_of(caps) == Memory::kCuda) gpu_ = sharing_.open(start_options_.device_id);
  } catch (const NoGpu& cause) {
    refuse_cuda("Output in CUDA memory", cause);
  }
  note_downstream(query);
  decide_pool(query, gpu_.get(), uses_cuda_, device_id());
}

bool Transformer::drops_as_lost(GstBuffer* input) {
  const gsize bytes = gst_buffer_get_size(input);
  if (!GST_BUFFER_FLAG_IS_SET(input, GST_BUFFER_FLAG_CORRUPTED)) {
    latest_input_bytes_ = std::max<gsize>(bytes, 1);
    return false;
  }
  if (bytes >= latest_input_bytes_ || is_passthrough_) return false;
  warnings_.note_lost_frame();
  return true;
}

void Transformer::prepare_for(GstBuffer* input) {
  if (store_.renew_caps_options()) needs_reconfigure_ = true;
  follow_dolby(input);
  follow_geometry(input);
  const bool gives_hdr = stream_ && is_hdr(stream_->output.format.colorimetry.transfer);
  if (gives_hdr && light_levels_of(store_.settings(), stream_->input) != light_levels_) needs_reconfigure_ = true;
  if (std::unique_ptr<Gpu> other = uses_cuda_ ? sharing_.follow(input) : nullptr) {
    GST_INFO_OBJECT(base_, "Moving to the CUDA context of the input");
    drop_runner();
    gpu_ = std::move(other);
    needs_reconfigure_ = true;
  }
  if (!needs_reconfigure_) return;
  gst_base_transform_set_passthrough(base_, FALSE);  // in passthrough, the base class would not ask for a pool
  gst_base_transform_reconfigure_src(base_);
}

// Asks for a new negotiation only if the output's caps would change, so that a pan or a zoom keeps its pool and engine.
void Transformer::follow_geometry(GstBuffer* input) {
  reframer_.renew();
  if (!stream_) return;
  if (gst_buffer_get_size(input) > 0) reframer_.follow_crop_meta(input, stream_->input, warnings_);
  const CapsOptions before = geometry_options_;
  reframer_.add_to(geometry_options_, stream_->input.size());
  if (geometry_options_ == before) return;
  const Caps input_caps(gst_pad_get_current_caps(base_->sinkpad));
  const Caps output_caps(gst_pad_get_current_caps(base_->srcpad));
  if (!input_caps || !output_caps) return;
  const Caps allowed(
      gst_pad_peer_query_caps(base_->srcpad, opposite_caps(GST_PAD_SINK, input_caps.get(), nullptr).get()));
  const Caps wanted = preferred_output(input_caps.get(), allowed.get());
  if (geometry_options_.asks_geometry != before.asks_geometry || !gst_caps_is_equal(wanted.get(), output_caps.get())) {
    needs_reconfigure_ = true;
  }
}

// Tracks the Dolby Vision metadata of the buffers. A frame that lost its meta on the way uses that of the previous
// frame.
void Transformer::follow_dolby(GstBuffer* input) {
  SharedDolby own = dolby_of(input);
  if (!std::exchange(stops_holding_dolby_, false) && !own) return;
  if (own && dolby_ ? own->profile != dolby_->profile : own != dolby_) needs_reconfigure_ = true;
  dolby_ = std::move(own);
}

void Transformer::finish_reconfiguring() {
  if (needs_reconfigure_) {
    const Caps input(gst_pad_get_current_caps(base_->sinkpad));
    const Caps output(gst_pad_get_current_caps(base_->srcpad));
    if (input && output) configure(input.get(), output.get());
  }
  if (stream_) warnings_.check_input(stream_->input, dolby_.get());
}

Settings Transformer::frame_settings() const {
  Settings settings = store_.settings();
  if (stream_ && stream_->converts_only) settings = conversion_alone(settings);
  // A new target-peak only takes effect together with the output caps that announce it.
  if (light_levels_.target_peak_nits > 0) settings.target_peak_nits = light_levels_.target_peak_nits;
  if (stream_) {
    reframer_.add_to(settings, stream_->input.size());
    settings.target_peak_nits =
        signal_peak_nits(settings, stream_->input.format.colorimetry, stream_->output.format.colorimetry);
  }
  return settings;
}

void Transformer::transform(GstBuffer* input, GstBuffer* output) {
  if (!runner_ || !stream_) throw Failure(GST_STREAM_ERROR_FORMAT, "A buffer came before its caps were accepted");
  const Stream& stream = *stream_;
  const Settings settings = frame_settings();
  warnings_.check_settings(settings, stream.input, reframer_.picture_in(stream.input.size()));
  VideoCaps source = stream.input;
  if (layout_meta(input) == nullptr && !source.on_device()) source.info = row_stride_.layout_of(input, stream.input);
  const FrameJob job{.interlaced = is_interlaced(input, stream.input.info),
                     .restart = std::exchange(restart_, false),
                     .elapsed_seconds = seconds_since_previous(input, stream.input.info),
                     .timestamp = GST_BUFFER_PTS(input),
                     .dolby = dolby_.get()};
  follow_picture(input, output, framing_of(stream.config, settings, job.interlaced), job.interlaced);
  const bool is_first = std::exchange(is_first_frame_, false) || job.restart;
  const bool must_wait =
      runner_->submit({input, source}, {output, stream.output}, job, settings) == Readiness::kAfterFinish;
  if (must_wait) finish_frame();
  log_path();
  // A message takes as long to build as a frame takes on the GPU, so it is built while waiting for the next frame. A
  // first frame may be the only one, as in a paused pipeline, so its message is not put off.
  const bool defers_report = must_wait && settings.report && !is_first;
  if (has_to_draw(output)) draw_overlays(output, stream.output, settings);
  has_reports_ = has_reports_ || settings.report;
  // Once messages are turned off, no later frame looks for the last ones.
  if (!defers_report) post_reports(!settings.report);
}

// Makes the output's metas and flags describe the picture as it is framed.
void Transformer::follow_picture(GstBuffer* input, GstBuffer* output, const Framing& framing, bool interlaced) {
  if (!stream_) return;
  move_placed_metas(input, stream_->input, output, stream_->output, framing);
  if (!interlaced) return;
  if (framing.turn.transposes) warnings_.note_turned_fields();
  if (framing.turn.swaps_fields(framing.placement.height)) GST_BUFFER_FLAGS(output) ^= GST_VIDEO_BUFFER_FLAG_TFF;
}

// Posts the earlier frames' messages while the GPU works, and then waits for it.
void Transformer::finish_frame() {
  try {
    post_reports(false);
  } catch (...) {
    runner_->engine().finish();  // the base class is about to release the output buffer
    throw;
  }
  runner_->engine().finish();
}

void Transformer::log_path() {
  if (gst_debug_category_get_threshold(GST_CAT_DEFAULT) < GST_LEVEL_DEBUG) return;
  const FramePath path = runner_->engine().latest_path();
  if (std::exchange(logged_path_, path) != path) GST_DEBUG_OBJECT(base_, "%s", describe(path).c_str());
}

std::optional<GstSegment> Transformer::start_segment(const GstSegment& segment) {
  const bool is_mosaic = stream_ && stream_->input.format.pixels->family == Family::kBayer;
  if (!is_mosaic || segment.format != GST_FORMAT_BYTES) {
    parser_.reset();
    return std::nullopt;
  }
  // Without a flush, a further byte segment carries on where the last one ended.
  if (parser_) return parsed_segment_;
  parsed_segment_ = parser_.emplace(base_->sinkpad, stream_->input, segment.start).time_segment();
  return parsed_segment_;
}

Buffer Transformer::pass(Buffer input) const {
  if (!stream_ || stream_->input.on_device() || gst_buffer_get_size(input.get()) == 0) return input;
  if (!downstream_.takes_layouts ||
      (!downstream_.takes_crops && pending_crop(input.get(), stream_->input.info) != nullptr)) {
    input = with_default_layout(std::move(input), stream_->input);
  }
  if (has_to_draw(input.get())) {
    input.reset(gst_buffer_make_writable(input.release()));
    draw_overlays(input.get(), stream_->input, {});
  }
  return input;
}

// Whether this element must draw the buffer's overlays. It passes them on if downstream draws them, or if it never
// offered to.
bool Transformer::has_to_draw(GstBuffer* buffer) const {
  if (!stream_ || gst_buffer_get_video_overlay_composition_meta(buffer) == nullptr || downstream_.takes_overlays) {
    return false;
  }
  const bool only_by_feature = stream_->output.has_overlays && !is_passthrough_;
  return !only_by_feature && (offered_overlays_ || (stream_->input.has_overlays && !is_passthrough_));
}

void Transformer::drain() {
  if (!runner_) return;
  post_reports(true);
  runner_->engine().finish();
}

void Transformer::forget_scene() {
  restart_ = true;
  previous_timestamp_ = GST_CLOCK_TIME_NONE;
  parser_.reset();
}

// The time since the previous frame. It comes from timestamps, so that dropped frames and reverse play do not change
// the pace of adaptation.
double Transformer::seconds_since_previous(const GstBuffer* input, const GstVideoInfo& info) {
  const GstClockTime now = GST_BUFFER_PTS(input);
  const GstClockTime before = std::exchange(previous_timestamp_, now);
  if (GST_CLOCK_TIME_IS_VALID(now) && GST_CLOCK_TIME_IS_VALID(before) && now != before) {
    return static_cast<double>(std::max(now, before) - std::min(now, before)) / GST_SECOND;
  }
  return info.fps_n > 0 ? static_cast<double>(info.fps_d) / info.fps_n : 1.0 / kUntimedFramesPerSecond;
}

void Transformer::post_reports(bool wait) {
  if (!has_reports_) return;
  Engine& engine = runner_->engine();
  // With a full ring the oldest report is waited for, so that no frame's message is lost.
  while (engine.take_report(report_, wait || engine.has_full_reports())) {
    store_.set_latest_report(report_);
    gst_element_post_message(element(), gst_message_new_element(GST_OBJECT(base_), stats_structure(report_).release()));
  }
  has_reports_ = !wait;
}

void Transformer::drop_runner() {
  drain();
  const std::unique_ptr<Runner> dropped = std::move(runner_);
  if (!dropped) return;
  auto scene = std::make_unique<SceneState>();
  dropped->engine().save_scene(*scene);
  saved_scene_ = std::move(scene);
}

}  // namespace tonemap::gst
