#include "core/plan/planner.h"

#include <algorithm>
#include <stdexcept>

#include "core/pixel/dolby_plan.h"
#include "core/plan/field_plan.h"
#include "core/sensor/sensor_plan.h"

namespace tonemap {
namespace {

// When the output overwrites the input, the remap's threads would read pixels that others have already written. The
// input is therefore copied first, and the copy is what the analysis and the render read.
FieldPlan plan_staging(const StreamConfig& config, const Picture& input, std::uint8_t* memory) {
  if (config.input.pixels != config.output.pixels || config.output_size() != config.input_size()) {
    throw std::runtime_error("A frame can only be processed in place if the output has the input's format and size");
  }
  const Frame staged = PackedLayout(*config.input.pixels, config.width, config.height).frame_at(memory);
  return {{input}, picture_of(staged, config.input, config.width, config.height, input.interlaced)};
}

std::optional<VignettingPlan> plan_vignetting(const VideoFormat& input, const Picture& cleaned,
                                              const Settings& settings) {
  if (!Cleaning::of(settings, input).corrects_vignetting) return std::nullopt;
  VignettingPlan plan{.picture = cleaned,
                      .corner_gains = narrowed(settings.vignetting),
                      .is_linear = has_counts(input) || is_linear_rgb(input),
                      .decompanding = plan_decompanding(settings, input),
                      .matrix = chroma_to_rgb(input.colorimetry),
                      .encode = plan_encoding(settings, input.colorimetry, OutputRange::kSdr, false)};
  apply_levels(settings, input, plan.picture);
  return plan;
}

// Widens the crop to the left and upwards, until it starts on a block of samples. Resampling then leaves the rest out.
FrameSource plan_source(const Picture& input, const Picture& uncleaned, const Framing& framing,
                        const DolbyTables* dolby_tables) {
  const Rect& crop = framing.crop;
  Size block = sample_block(input);
  const bool resamples =
      framing.rendered_size() != crop.size() || crop.x % block.width != 0 || crop.y % block.height != 0;
  // The GPU's quick reader of 4:2:0 needs rows that start on 16 bytes in every plane.
  constexpr int kAlignedPixels = 32;
  if (resamples && input.chroma_shift_y != 0) block.width = kAlignedPixels;
  const Point spare{crop.x % block.width, crop.y % block.height};
  const Rect window{crop.x - spare.x, crop.y - spare.y, crop.width + spare.x, crop.height + spare.y};
  return {framing,      window, window_of(input, window), window_of(uncleaned, window), resamples, dolby_tables,
          std::nullopt, crop};
}

}  // namespace

Planner::Planner(const StreamConfig& config, const DolbyTables* device_dolby_tables)
    : stream_(config),
      cleaner_(config),
      shader_dolby_tables_(device_dolby_tables != nullptr ? device_dolby_tables : &dolby_tables_) {}

ForBlocks<std::size_t> Planner::block_bytes(const Settings& settings, bool is_in_place) const {
  const PixelFormat& output = *stream_.output.pixels;
  const Size size = stream_.output_size();
  // A turn may come while playing, so a block holds the rendered picture in either orientation.
  const auto either_way = [&](const auto& bytes) { return std::max(bytes(size), bytes(size.transposed_if(true))); };
  const auto moves = [&](bool interlaced) { return framing_of(stream_, settings, interlaced).moves_picture(size); };

  ForBlocks<std::size_t> bytes{};
  std::ranges::copy(cleaner_.bytes(settings), bytes.begin());
  if (is_in_place) bytes[kStagedInput] = PackedLayout(*stream_.input.pixels, stream_.width, stream_.height).total_bytes;
  if (settings.lens_model != LensModel::kNone) {
    if (uses_filters(settings)) bytes[kLensFilterScratch] = ScratchLayout(output, stream_.input_size()).total_bytes();
    bytes[kLensPicture] = PackedLayout(output, stream_.width, stream_.height).total_bytes + kWarpSlackBytes;
    return bytes;
  }
  if (uses_filters(settings)) {
    bytes[kFilterScratch] = either_way([&](Size own) { return ScratchLayout(output, own).total_bytes(); });
  }
  if (moves(false) || moves(true)) {
    bytes[kRenderedPicture] =
        either_way([&](Size own) { return PackedLayout(output, own.width, own.height).total_bytes; });
  }
  if (turn_of(settings.direction) != Turn{}) {
    bytes[kResitedChroma] = either_way([&](Size own) { return resiting_bytes(output, own); });
  }
  if (may_scale(settings, false)) bytes[kResampledCodes] = resampled_codes_bytes(stream_);
  return bytes;
}

bool Planner::may_scale(const Settings& settings, bool as_light) const {
  if (settings.lens_model != LensModel::kNone) return false;
  return std::ranges::any_of(std::array{false, true}, [&](bool interlaced) {
    const Framing framing = framing_of(stream_, settings, interlaced);
    const bool may_resample = !settings.crop.empty() || framing.rendered_size() != stream_.input_size();
    return may_resample && (scaling_of(stream_, framing) == Scaling::kLight) == as_light;
  });
}

bool Planner::may_resample_light(const Settings& settings) const { return may_scale(settings, true); }

bool Planner::may_resample_codes(const Settings& settings) const {
  return may_scale(settings, false) ||
         (turn_of(settings.direction) != Turn{} && stream_.output.pixels->chroma_shift_x != 0);
}

const DolbyTables* Planner::updated_dolby_tables(const FrameJob& job) {
  if (!stream_.input.is_dolby) return nullptr;
  if (!kHasDolby || job.dolby == nullptr) throw std::runtime_error("A Dolby Vision frame came without its metadata");
  if (job.dolby->curves != dolby_tables_.curves) fill_dolby_tables(job.dolby->curves, dolby_tables_);
  return &dolby_tables_;
}

FrameSource Planner::source_of(const Picture& picture, const Picture& uncleaned, const Framing& framing) {
  if (!framing.lens) return plan_source(picture, uncleaned, framing, shader_dolby_tables_);
  if (framing != lens_framing_) lens_source_ = framing.lens->lit_source_of(framing.crop);
  lens_framing_ = framing;
  const Rect whole{0, 0, stream_.width, stream_.height};
  FrameSource source = plan_source(picture, uncleaned, {whole, {}, whole}, shader_dolby_tables_);
  source.through_lens = framing;
  source.shown = lens_source_.empty() ? framing.lens->picture() : lens_source_;
  return source;
}

FramePlan Planner::plan(const FrameJob& job, const Frame& input, const Frame& output,
                        const ForBlocks<std::uint8_t*>& memory, const Settings& settings) {
  check_levels(settings, &stream_.input);
  const DolbyTables* dolby_tables = updated_dolby_tables(job);
  bool interlaced = job.interlaced && stream_.input.pixels->family != Family::kBayer;
  const Framing framing = framing_of(stream_, settings, interlaced);
  interlaced = interlaced && framing.crop.height > 1 && framing.rendered_size().height > 1;

  Picture picture = picture_of(input, stream_.input, stream_.width, stream_.height, interlaced);
  std::optional<FieldPlan> staging;
  if (input.planes[0] == output.planes[0]) {
    picture = staging.emplace(plan_staging(stream_, picture, memory[kStagedInput])).target;
  }
  picture.is_over_black = stream_.input.was_premultiplied && stream_.output.pixels->fourth != Fourth::kAlpha;
  ForCleanBlocks<std::uint8_t*> clean_memory{};
  std::copy_n(memory.begin(), clean_memory.size(), clean_memory.begin());
  std::optional<CleanPlan> cleaning;
  const Picture uncleaned = picture;
  picture = cleaner_.plan(job, uncleaned, clean_memory, settings, cleaning);

  const FrameSource source = source_of(picture, uncleaned, framing);
  const AnalysisPlan analysis = plan_analysis(stream_, source, job, settings, history_);
  history_ = analysis.history;
  return {staging,
          cleaning,
          plan_vignetting(stream_.input, picture, settings),
          analysis,
          plan_render(
              stream_, source, analysis, output,
              {memory[framing.lens ? kLensFilterScratch : kFilterScratch],
               memory[framing.lens ? kLensPicture : kRenderedPicture], memory[kResampledCodes], memory[kResitedChroma]},
              settings),
          dolby_tables,
          job.timestamp};
}

bool Planner::resume(SceneState& state) {
  if (state.kind != stream_.kind || state.is_hdr_output != stream_.output.colorimetry.function().is_hdr()) return false;
  const PixelFormat& before = *state.input;
  const PixelFormat& now = *stream_.input.pixels;
  if ((before.family == Family::kBayer) != (now.family == Family::kBayer)) return false;
  // Counts of another bit depth have another scale. A mosaic's scene is relative to its white level, so only its levels
  // are reset.
  if (has_counts(stream_.input) && before.depth_bits != now.depth_bits) {
    if (now.family != Family::kBayer) return false;
    state.sensor.has_black = false;
    state.sensor.black_level = state.sensor.clip_level = 0;
  }
  // The table of `equalize` is not carried over.
  if (state.history.identity.method == Method::kEqualize || state.history.extent == Analysis::kNone) return false;
  history_ = state.history;
  return true;
}

void Planner::describe_scene(SceneState& state) const {
  state.input = stream_.input.pixels;
  state.kind = stream_.kind;
  state.is_hdr_output = stream_.output.colorimetry.function().is_hdr();
  state.history = history_;
}

}  // namespace tonemap
