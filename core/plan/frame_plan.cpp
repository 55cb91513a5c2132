#include "core/plan/frame_plan.h"

#include <cmath>
#include <stdexcept>
#include <utility>

#include "core/plan/dolby_plan.h"
#include "core/plan/sensor_plan.h"
#include "core/plan/step_plan.h"
#include "core/settings_table.h"

namespace tonemap {
namespace {

constexpr double kForever = 1e6;  // an elapsed time long enough to forget any scene

SceneKind kind_of(const VideoFormat& input) {
  switch (input.colorimetry.transfer) {
    case Transfer::kPq:
    case Transfer::kHlg:
      return SceneKind::kHdr;
    case Transfer::kLinear:
      return input.pixels->is_float() || input.pixels->family == Family::kBayer ? SceneKind::kHdr : SceneKind::kSdr;
    case Transfer::kCounts:
      return SceneKind::kCounts;
    default:
      return SceneKind::kSdr;
  }
}

// The highest signal that the EOTF table covers. Cameras use the codes above white in limited range, and 1.1 puts white
// exactly on node 930. PQ is not defined above 1.
double top_signal_of(const Colorimetry& input) { return input.full_range || input.transfer == Transfer::kPq ? 1 : 1.1; }

// The level of a grey with this signal: its display light in units of reference white.
double signal_level(const Colorimetry& input, double signal, double white_nits) {
  const double light = signal_to_light(input, signal);
  if (input.transfer == Transfer::kPq) return light * kPqPeakNits / white_nits;
  return input.transfer == Transfer::kHlg ? std::pow(light, kHlgSystemGamma) * kHlgPeakNits / white_nits : light;
}

// Rescales a picture so that its values are positions in the EOTF table.
Picture scaled_to_table(Picture picture, double top_signal) {
  for (int index = 0; index < 3; ++index) picture.components.at(index).value_per_code /= static_cast<float>(top_signal);
  return picture;
}

ChromaToRgb chroma_to_rgb(const Colorimetry& colorimetry) {
  const double red = 2 * (1 - colorimetry.kr);
  const double blue = 2 * (1 - colorimetry.kb);
  const double kg = 1 - colorimetry.kr - colorimetry.kb;
  return {static_cast<float>(red), static_cast<float>(-blue * colorimetry.kb / kg),
          static_cast<float>(-red * colorimetry.kr / kg), static_cast<float>(blue)};
}

// White balance, then saturation. Neither changes the luminance of a grey.
Matrix3 color_correction(const Settings& settings, const Vector3& luminance) {
  Vector3 gains{std::exp2(settings.temperature / 2), std::exp2(-settings.tint / 2),
                std::exp2(-settings.temperature / 2)};
  const double grey = (Matrix3{luminance} * gains)[0];
  for (double& gain : gains) gain /= grey;
  Matrix3 saturation = diagonal({settings.saturation, settings.saturation, settings.saturation});
  for (Vector3& row : saturation) {
    for (int column = 0; column < 3; ++column) row[column] += (1 - settings.saturation) * luminance[column];
  }
  return saturation * diagonal(gains);
}

Rect metered_region(const Rect& wanted, int width, int height) {
  const Rect region = wanted.clipped_to(width, height);
  return region.empty() ? Rect{0, 0, width, height} : region;
}

// The axis from range-min to range-max. An end that is not set is the end of the format's range.
Axis fixed_range(const Settings& settings, int depth_bits) {
  const auto low = static_cast<float>(std::max(settings.range_min_counts, 0));
  const auto high =
      static_cast<float>(settings.range_max_counts == 0 ? (1 << depth_bits) - 1 : settings.range_max_counts);
  // The two ends may be equal while a user moves one past the other, and the axis must not become empty.
  return Axis::between(low / kFullScaleCounts, (high == low ? low + 1 : high) / kFullScaleCounts);
}

}  // namespace

Planner::Planner(const StreamConfig& config)
    : config_(config),
      kind_(kind_of(config.input)),
      top_signal_(top_signal_of(config.input.colorimetry)),
      scratch_layout_(config),
      to_output_primaries_(convert_primaries(config.input.colorimetry.primaries, config.output.colorimetry.primaries)),
      input_luminance_(luminance_weights(config.input.colorimetry.primaries)),
      output_luminance_(luminance_weights(config.output.colorimetry.primaries)) {
  const auto light = [&](int node) { return transfer_light(std::min(node, kNodes - 1) / double{kLastNode}); };
  for (int node = 0; node < kNodes; ++node) transfer_table_[node] = line_from(node, light(node), light(node + 1));
}

double Planner::transfer_light(double position) const {
  const Colorimetry& input = config_.input.colorimetry;
  return signal_to_light(input, top_signal_ * position) / signal_to_light(input, top_signal_);
}

FramePlan& Planner::plan(const FrameJob& job, const Frame& input, const Frame& output, std::uint8_t* scratch,
                         const Settings& wanted) {
  check_ranges(wanted);
  check_levels(wanted, &config_.input);
  const Settings& settings = with_signal_peak(wanted);
  const bool interlaced = job.interlaced && config_.height > 1 && config_.input.pixels->family != Family::kBayer;
  Picture source = picture_of(input, config_.input, config_.width, config_.height, interlaced);
  source.is_over_black = config_.input.was_premultiplied && config_.output.pixels->fourth != Fourth::kAlpha;
  plan_.input = source;
  apply_levels(settings, config_.input, plan_.input);
  plan_.input = scaled_to_table(plan_.input, top_signal_);
  plan_.output = picture_of(output, config_.output, config_.width, config_.height, interlaced);
  const bool dithers = settings.dither && config_.input.pixels->depth_bits > config_.output.pixels->depth_bits;
  for (int index = 0; index < 3; ++index) plan_.output.components.at(index).dithered = dithers;

  plan_range(settings);
  plan_scene(job, settings);
  plan_decoding(job, settings);
  plan_rendering(settings);
  plan_setup(settings);
  plan_.timestamp = job.timestamp;
  if (plan_.reports) plan_.inspect = inspect_params(settings);
  if (keeps_signal(settings)) {
    plan_.pixel.render.rendering = keeps_layout() ? Rendering::kCopy : Rendering::kSignal;
    plan_.pixel.steps = step::kUnchanged;
  } else {
    plan_.pixel.steps = plan_steps(plan_, config_, settings);
    source = plan_.input;
  }
  // Co-sited chroma takes only one pixel's value. If the source has full-resolution chroma, the block is averaged
  // instead, to avoid aliasing.
  if (source.chroma_shift_x == 0) plan_.output.chroma_phase_x = 0.5F;
  if (source.chroma_shift_y == 0) plan_.output.chroma_phase_y = 0.5F;

  // Padding is copied to padding, but never taken for alpha.
  if (config_.input.pixels->fourth == Fourth::kPadding && config_.output.pixels->fourth == Fourth::kAlpha) {
    source.components[3] = {};
  }
  // Transparent pixels are not metered if the output keeps their alpha.
  plan_.skips_transparent =
      config_.input.pixels->fourth == Fourth::kAlpha && config_.output.pixels->fourth == Fourth::kAlpha;
  plan_.field_count = interlaced ? 2 : 1;
  for (int field = 0; field < plan_.field_count; ++field) {
    FieldPlan& part = plan_.fields.at(field);
    part.source = interlaced ? field_of(source, field) : source;
    part.target = interlaced ? field_of(plan_.output, field) : plan_.output;
    part.first_row = field;
    part.row_step = plan_.field_count;
    route_filters(settings, config_.output, scratch_layout_, scratch, part);
  }
  return plan_;
}

// Returns the settings with target-peak replaced by signal_peak_nits(). They are copied only if that changes them.
const Settings& Planner::with_signal_peak(const Settings& settings) {
  const double peak_nits = signal_peak_nits(settings, config_.input.colorimetry, config_.output.colorimetry);
  if (peak_nits == settings.target_peak_nits) return settings;
  adjusted_settings_ = settings;
  adjusted_settings_.target_peak_nits = peak_nits;
  return adjusted_settings_;
}

bool Planner::resume(SceneState& state) {
  if (state.kind != kind_ || state.is_hdr_output != is_hdr(config_.output.colorimetry.transfer)) return false;
  const PixelFormat& before = *state.input;
  const PixelFormat& now = *config_.input.pixels;
  if ((before.family == Family::kBayer) != (now.family == Family::kBayer)) return false;
  // Counts of another bit depth have another scale. A mosaic's scene is relative to its white level, so only its levels
  // are reset.
  if (has_counts(config_.input) && before.depth_bits != now.depth_bits) {
    if (now.family != Family::kBayer) return false;
    state.sensor.has_black = false;
    state.sensor.black_level = state.sensor.clip_level = 0;
  }
  // The table of `equalize` is not carried over.
  if (state.identity.method == Method::kEqualize || state.analysis == Analysis::kNone) return false;
  identity_ = state.identity;
  plan_.analysis = state.analysis;
  plan_.sensor = state.sensor_params;
  return true;
}

void Planner::describe_scene(SceneState& state) const {
  state.input = config_.input.pixels;
  state.kind = kind_;
  state.is_hdr_output = is_hdr(config_.output.colorimetry.transfer);
  state.identity = identity_;
  state.analysis = plan_.analysis;
  state.sensor_params = plan_.sensor;
}

void Planner::plan_range(const Settings& settings) {
  const Palette palette = plan_.input.family == Family::kGray ? settings.palette : Palette::kGray;
  plan_.palette = palette_table(settings.view == View::kFalseColor ? Palette::kTurbo : palette);
  range_ = kind_ == SceneKind::kSdr ? OutputRange::kSdrInHdr : OutputRange::kHdr;
  if (plan_.palette || settings.method == Method::kEqualize) range_ = OutputRange::kCodesInHdr;
  if (!is_hdr(config_.output.colorimetry.transfer)) range_ = OutputRange::kSdr;
  if (settings.show_scope) plan_.scope_white_code = white_code(settings, config_.output.colorimetry);
}

void Planner::plan_scene(const FrameJob& job, const Settings& settings) {
  const bool counts = kind_ == SceneKind::kCounts;
  const SensorParams before = std::exchange(plan_.sensor, plan_sensor(settings, config_.input));
  SensorParams& sensor = plan_.sensor;
  sensor.rebalances =
      sensor.balance != before.balance || (sensor.balance == WhiteBalance::kProbe && sensor.probe != before.probe);
  sensor.elapsed_seconds = static_cast<float>(settings.adaptation_seconds > 0 ? job.elapsed_seconds : kForever);
  Method method = resolve_method(settings, config_.input, config_.output.colorimetry);
  const bool is_full_scale = method == Method::kNone && !sensor.has_fixed_end() && sensor.sensor != Sensor::kLight;
  const bool has_range = counts && (is_full_scale || (sensor.has_fixed_min() && sensor.has_fixed_max()));
  if (counts && sensor.has_fixed_end() && !has_range && method != Method::kEqualize) method = Method::kLinear;
  const bool finds_setup = (sensor.has_counts && !has_range) || sensor.balance != WhiteBalance::kManual;

  const bool measured_before = plan_.analysis != Analysis::kNone;
  plan_.reports = settings.report;
  plan_.draws_scope = settings.show_scope;
  plan_.bins = settings.bins;
  const bool needs_scene = plan_.summarises() || counts || (method != Method::kNone && method != Method::kEqualize);
  plan_.analysis = needs_scene ? Analysis::kScene : Analysis::kNone;
  if (finds_setup) plan_.analysis = Analysis::kSensorAndScene;
  plan_.region = metered_region(settings.metering_region, config_.width, config_.height);
  plan_.sample_grid = SampleGrid::covering(config_.width, config_.height, plan_.region);
  plan_.count_grid =
      plan_.sensor.is_mosaic ? SampleGrid::covering(config_.width, config_.height, plan_.region, 2) : plan_.sample_grid;

  plan_.scene = scene_params(job, settings, method);
  const SceneIdentity identity{method, has_range, finds_setup ? Analysis::kSensorAndScene : Analysis::kNone,
                               method == Method::kEqualize ? settings.bins : 0, plan_.scene.sensor_top_level};
  const bool restart = identity != identity_ || (job.restart && !settings.freeze);
  identity_ = identity;
  plan_.equalizes = method == Method::kEqualize && (restart || !settings.freeze);
  plan_.scene.restart = restart || !measured_before;
  plan_.scene.fixed_range = has_range;
}

SceneParams Planner::scene_params(const FrameJob& job, const Settings& settings, Method method) const {
  const Transfer transfer = config_.input.colorimetry.transfer;
  const double white = settings.reference_white_nits;
  // For SDR input the ceiling is white, even if the signal has codes above it.
  double ceiling_level = kind_ == SceneKind::kHdr ? signal_level(config_.input.colorimetry, top_signal_, white) : 1;
  if (config_.input.pixels->is_float() && transfer == Transfer::kLinear) ceiling_level = kInfiniteLight;
  // `adaptive` treats the range of a plain sensor as SDR, and what companding adds to it as highlights.
  const bool extends_range =
      method == Method::kAdaptive && plan_.sensor.sensor == Sensor::kLight && settings.view != View::kFalseColor;
  const float sensor_top_level = extends_range ? plan_.sensor.white_ratio : 1;
  const double elapsed = settings.adaptation_seconds > 0 ? job.elapsed_seconds / settings.adaptation_seconds : kForever;
  return {.method = method,
          .kind = kind_,
          .white_nits = static_cast<float>(white),
          .ceiling_level = static_cast<float>(ceiling_level) * sensor_top_level,
          .fixed_peak_level = static_cast<float>(settings.source_peak_nits / white) * sensor_top_level,
          .output_peak_level = range_ == OutputRange::kHdr ? static_cast<float>(settings.target_peak_nits / white) : 0,
          .exposure_gain = static_cast<float>(std::exp2(settings.exposure_stops)),
          .strength = static_cast<float>(settings.strength),
          .max_gain = static_cast<float>(settings.max_gain),
          .local_contrast = static_cast<float>(settings.local_contrast),
          .dehaze = kind_ == SceneKind::kSdr && method != Method::kNone && method != Method::kEqualize
                        ? static_cast<float>(settings.dehaze)
                        : 0,
          .elapsed = static_cast<float>(std::min(elapsed, kForever)),
          .sensor_top_level = sensor_top_level,
          .freeze = settings.freeze,
          .follows_offset = !plan_.sensor.has_fixed_end()};
}

// Sets the axis and levels. For sensor input they are starting values that the analysis replaces.
void Planner::plan_setup(const Settings& settings) {
  const PixelFormat& pixels = *config_.input.pixels;
  const Colorimetry& input = config_.input.colorimetry;
  const double white = signal_level(input, 1, 1) / signal_level(input, top_signal_, 1);
  plan_.setup = {
      .axis = plan_.scene.fixed_range ? fixed_range(settings, pixels.depth_bits) : Axis{},
      .levels = {0, 1, plan_gains(settings, config_.input), 1, tuning::kMosaicRootOffset / plan_.sensor.white_ratio},
      .clipped_light = pixels.is_float() ? kInfiniteLight : static_cast<float>(kClippedShare * white),
      .units_per_level = plan_.sensor.has_counts ? kFullScaleCounts : plan_.scene.white_nits,
      .reading = plan_reading(settings, config_.input)};
  if (kind_ == SceneKind::kCounts) plan_.setup.clipped_light *= plan_.sensor.white_level;
}

// The level of a decoded light of 1. Grey counts are scaled by their axis instead.
double Planner::level_of_decoded_light(const Settings& settings) const {
  return signal_level(config_.input.colorimetry, top_signal_, settings.reference_white_nits) *
         (plan_.sensor.is_mosaic ? plan_.scene.sensor_top_level : 1);
}

void Planner::plan_decoding(const FrameJob& job, const Settings& settings) {
  const Colorimetry& in = config_.input.colorimetry;
  const double unit = level_of_decoded_light(settings);
  const std::optional<Matrix3> color_matrix = plan_color_matrix(settings, config_.input);
  const Vector3 luminance = color_matrix ? (Matrix3{luminance_weights(kRec709)} * *color_matrix)[0] : input_luminance_;
  plan_.pixel.decode = {.is_rgb = plan_.input.family == Family::kRgb || plan_.sensor.is_mosaic,
                        .is_dolby = config_.input.is_dolby,
                        .by_highest = range_ == OutputRange::kHdr,
                        .is_mosaic = plan_.sensor.is_mosaic,
                        .transfer = in.transfer,
                        .matrix = chroma_to_rgb(in),
                        .luminance = narrowed(luminance, unit),
                        .scene_luminance = narrowed(input_luminance_),
                        .top_light = plan_.input.is_float() ? kInfiniteLight : 1,
                        .channel_level = static_cast<float>(unit),
                        .decompanding = plan_decompanding(settings, config_.input)};
  plan_.new_dolby_tables = nullptr;
  if (!config_.input.is_dolby) return;
  if (!kHasDolby || job.dolby == nullptr) throw std::runtime_error("A Dolby Vision frame came without its metadata");
  plan_.pixel.decode.dolby = plan_dolby(*job.dolby);
  plan_.pixel.decode.dolby.tables = engine_dolby_tables_;
  if (job.dolby->curves == dolby_tables_.curves) return;
  fill_dolby_tables(job.dolby->curves, dolby_tables_);
  plan_.new_dolby_tables = &dolby_tables_;
}

void Planner::plan_rendering(const Settings& settings) {
  const Colorimetry& out = config_.output.colorimetry;
  const SceneParams& scene = plan_.scene;
  const bool counts = kind_ == SceneKind::kCounts;
  const double unit = level_of_decoded_light(settings);

  Rendering rendering = Rendering::kCurve;
  if (scene.method == Method::kNone && !counts) rendering = Rendering::kClip;
  if (scene.method == Method::kEqualize) rendering = Rendering::kEqualize;
  if (settings.view == View::kFalseColor) rendering = Rendering::kFalseColor;
  const bool local = rendering == Rendering::kCurve && scene.method == Method::kAdaptive && !scene.fixed_range &&
                     scene.local_contrast > 0 && scene.strength > 0;

  const std::optional<Matrix3> color_matrix = plan_color_matrix(settings, config_.input);
  const Matrix3 to_output =
      color_matrix ? convert_primaries(kRec709, out.primaries) * *color_matrix : to_output_primaries_;
  // Counts of fewer than 16 bits are shown against their own top.
  const double shown_unit =
      counts ? kFullScaleCounts / ((1 << config_.input.pixels->depth_bits) - 1.0) : unit / scene.sensor_top_level;
  const float white_light = scene.output_peak_level > 0 && !counts ? 1 / scene.output_peak_level : scene.white_light();
  const bool promotes = range_ == OutputRange::kCodesInHdr;
  plan_.lut = rendering == Rendering::kFalseColor ? nullptr : settings.lut;
  plan_.shaper = plan_.lut ? plan_.lut->shaper : nullptr;
  plan_.pixel.render = {.rendering = rendering,
                        .kind = kind_,
                        .local_contrast = local,
                        .dehazes = scene.dehaze > 0,
                        .keeps_highlights = range_ == OutputRange::kHdr,
                        .promotes = promotes,
                        .grades = promotes || plan_.palette || plan_.lut || settings.view != View::kPicture,
                        .to_output = narrowed(color_correction(settings, output_luminance_) * to_output, unit),
                        .to_plain = narrowed(to_output, shown_unit),
                        .luminance = narrowed(output_luminance_),
                        .promotion = narrowed(promotes && plan_.palette ? convert_primaries(kRec709, out.primaries)
                                                                        : diagonal({1, 1, 1})),
                        .white_light = white_light,
                        .exposure_gain = scene.exposure_gain,
                        .gain_limit = counts ? kInfiniteLight : scene.max_gain * scene.exposure_gain * white_light,
                        .split_x = settings.view == View::kSplit ? static_cast<float>(config_.width) / 2 : 0};
  plan_.pixel.encode = plan_encoding(settings, out, range_, counts);
  plan_.pixel.render.inverse_gamma =
      promotes ? static_cast<float>(1 / kDisplayGamma) : plan_.pixel.encode.inverse_gamma;
}

// Whether the output's R'G'B' equals the input's, so that no tone mapping is needed.
bool Planner::keeps_signal(const Settings& settings) const {
  const Colorimetry& from = config_.input.colorimetry;
  const Colorimetry& to = config_.output.colorimetry;
  const Method method = plan_.scene.method;
  const bool idle =
      method == Method::kNone || (method == Method::kAdaptive && kind_ == SceneKind::kSdr && settings.strength == 0);
  const bool same_signal = from.transfer == to.transfer && from.gamma == to.gamma && from.primaries == to.primaries &&
                           spans_whole_signal(settings, to) && !config_.input.is_dolby;
  const bool full_scale_counts = plan_.scene.fixed_range && !plan_.sensor.has_fixed_end() && !is_hdr(to.transfer);
  const bool has_front_end =
      plan_.sensor.is_mosaic || plan_.scene.dehaze > 0 ||
      (is_linear_rgb(config_.input) &&
       (plan_.finds_setup() || settings.black_level_counts >= 0 || settings.white_level_counts > 0 ||
        settings.color_matrix || settings.channel_gains != Vector3{1, 1, 1}));
  const bool uncorrected = settings.exposure_stops == 0 && keeps_colors(settings);
  return idle && !has_front_end && uncorrected && !plan_.pixel.render.grades && !plan_.input.is_float() &&
         (same_signal || full_scale_counts);
}

// Whether input and output share their colour model, matrix and chroma sampling, so that samples map one to one.
bool Planner::keeps_layout() const {
  const Picture& in = plan_.input;
  const Picture& out = plan_.output;
  const Colorimetry& from = config_.input.colorimetry;
  const Colorimetry& to = config_.output.colorimetry;
  return in.family == out.family && in.chroma_shift_x == out.chroma_shift_x &&
         in.chroma_shift_y == out.chroma_shift_y && from.kr == to.kr && from.kb == to.kb &&
         from.cosited_x == to.cosited_x && from.cosited_y == to.cosited_y;
}

InspectParams Planner::inspect_params(const Settings& settings) const {
  DecodeParams decode = plan_.pixel.decode;
  decode.by_highest = false;  // probes read luminance
  return {.input = plan_.input,
          .output = plan_.output,
          .decode = decode,
          .levels = plan_.setup.levels,
          .output_matrix = chroma_to_rgb(config_.output.colorimetry),
          .output_luma = plan_.pixel.encode.luma,
          .codes_per_value = eight_bit_codes_per_value(config_.output.colorimetry),
          .setup_on_device = plan_.finds_setup(),
          .probe_size_pixels = settings.probe_size_pixels,
          .probes = settings.probes};
}

}  // namespace tonemap
