// The half of the planner that decides how the input is read and measured.
#include <cmath>
#include <stdexcept>
#include <utility>

#include "core/plan/dolby_plan.h"
#include "core/plan/planner.h"
#include "core/plan/sensor_plan.h"

namespace tonemap {
namespace {

constexpr double kUnsmoothedTime = 1e6;  // an elapsed time long enough to forget any scene
constexpr float kMostCreepTime = 0.25F;  // in units of adaptation-time; a longer step can move the gains far

// The level of a grey with this signal: its display light in units of reference white.
double signal_level(const Colorimetry& input, double signal, double white_nits) {
  const double light = signal_to_light(input, signal);
  if (input.transfer == Transfer::kPq) return light * kPqPeakNits / white_nits;
  return input.transfer == Transfer::kHlg ? std::pow(light, kHlgSystemGamma) * kHlgPeakNits / white_nits : light;
}

// Whether a crop has moved further than the picture of a quick pan does in one frame.
bool has_jumped(const CropShares& before, const CropShares& now) {
  constexpr float kMostPanShare = 0.02F;
  for (std::size_t edge = 0; edge < now.size(); ++edge) {
    if (std::abs(now.at(edge) - before.at(edge)) > kMostPanShare * (now.at(2 + (edge % 2)) - now.at(edge % 2))) {
      return true;
    }
  }
  return false;
}

CropShares shares_of(const Rect& crop, Size frame) {
  const auto share = [](int edge, int side) { return static_cast<float>(edge) / static_cast<float>(side); };
  return {share(crop.x, frame.width), share(crop.y, frame.height), share(crop.right(), frame.width),
          share(crop.bottom(), frame.height)};
}

// The axis from range-min to range-max. An end that is not set is the end of the format's range.
Axis fixed_range(const Settings& settings, int depth_bits) {
  const auto low = static_cast<float>(std::max(settings.range_min_counts, 0));
  const auto high =
      static_cast<float>(settings.range_max_counts == 0 ? (1 << depth_bits) - 1 : settings.range_max_counts);
  // The two ends may be equal while a user moves one past the other, and the axis must not become empty.
  return Axis::between(low / kFullScaleCounts, (high == low ? low + 1 : high) / kFullScaleCounts);
}

// Rescales a picture so that its values are positions in the EOTF table.
Picture scaled_to_table(Picture picture, double top_signal) {
  for (int index = 0; index < 3; ++index) picture.components.at(index).value_per_code /= static_cast<float>(top_signal);
  return picture;
}

}  // namespace

void Planner::plan_analysis(const FrameJob& job, const Picture& input, const Settings& settings) {
  AnalysisPlan& analysis = plan_.analysis;
  analysis.input = input;
  apply_levels(settings, config_.input, analysis.input);
  analysis.input = scaled_to_table(analysis.input, top_signal_);
  // Transparent pixels are not metered if the output keeps their alpha.
  analysis.skips_transparent =
      config_.input.pixels->fourth == Fourth::kAlpha && config_.output.pixels->fourth == Fourth::kAlpha;
  plan_scene(job, settings);
  plan_decoding(job, settings);
  plan_setup(settings);
}

void Planner::plan_metering(const Settings& settings) {
  AnalysisPlan& analysis = plan_.analysis;
  const Rect metered = settings.metering_region.clipped_to(framing_.crop);
  analysis.region = in_window(metered.empty() ? framing_.crop : metered);
  analysis.sample_grid = SampleGrid::covering(in_window(framing_.crop), analysis.region);
  analysis.count_grid = analysis.sensor.is_mosaic ? SampleGrid::covering(in_window(framing_.crop), analysis.region, 2)
                                                  : analysis.sample_grid;
}

void Planner::plan_scene(const FrameJob& job, const Settings& settings) {
  AnalysisPlan& analysis = plan_.analysis;
  const bool counts = kind_ == SceneKind::kCounts;
  const SensorParams before = std::exchange(analysis.sensor, plan_sensor(settings, config_.input));
  SensorParams& sensor = analysis.sensor;
  sensor.rebalances =
      sensor.balance != before.balance || (sensor.balance == WhiteBalance::kProbe && sensor.probe != before.probe);
  sensor.window_origin = {window_.x, window_.y};
  sensor.elapsed_seconds = static_cast<float>(settings.adaptation_seconds > 0 ? job.elapsed_seconds : kUnsmoothedTime);
  Method method = resolve_method(settings, config_.input, config_.output.colorimetry);
  const bool is_full_scale = method == Method::kNone && !sensor.has_fixed_end() && sensor.sensor != Sensor::kLight;
  const bool has_range = counts && (is_full_scale || (sensor.has_fixed_min() && sensor.has_fixed_max()));
  if (counts && sensor.has_fixed_end() && !has_range && method != Method::kEqualize) method = Method::kLinear;
  const bool finds_setup = (sensor.has_counts && !has_range) || sensor.balance != WhiteBalance::kManual;

  const bool measured_before = analysis.extent != Analysis::kNone;
  analysis.summarises = settings.report || settings.show_scope;
  analysis.bins = settings.bins;
  const bool needs_scene = analysis.summarises || counts || (method != Method::kNone && method != Method::kEqualize);
  analysis.extent = needs_scene ? Analysis::kScene : Analysis::kNone;
  if (finds_setup) analysis.extent = Analysis::kSensorAndScene;
  plan_metering(settings);

  analysis.scene = scene_params(job, settings, method);
  const CropShares crop_shares = shares_of(framing_.crop, config_.input_size());
  analysis.scene.is_reframed = has_jumped(std::exchange(crop_shares_, crop_shares), crop_shares);
  const SceneIdentity identity{method, has_range, finds_setup ? Analysis::kSensorAndScene : Analysis::kNone,
                               method == Method::kEqualize ? settings.bins : 0, analysis.scene.sensor_top_level};
  const bool restart = identity != identity_ || (job.restart && !settings.freeze);
  identity_ = identity;
  analysis.equalizes = method == Method::kEqualize && (restart || !settings.freeze);
  analysis.scene.restart = restart || !measured_before;
  analysis.scene.fixed_range = has_range;
  // The scene may be metered with the previous frame's gains, unless there are none or they are due to jump.
  const bool gains_creep = !analysis.scene.restart && !sensor.rebalances && analysis.scene.elapsed < kMostCreepTime;
  analysis.balances_beside_scene = sensor.balance == WhiteBalance::kAuto && gains_creep;
}

SceneParams Planner::scene_params(const FrameJob& job, const Settings& settings, Method method) const {
  const Transfer transfer = config_.input.colorimetry.transfer;
  const double white = settings.reference_white_nits;
  // For SDR input the ceiling is white, even if the signal has codes above it.
  double ceiling_level = kind_ == SceneKind::kHdr ? signal_level(config_.input.colorimetry, top_signal_, white) : 1;
  if (config_.input.pixels->is_float() && transfer == Transfer::kLinear) ceiling_level = kInfiniteLight;
  // `adaptive` treats the range of a plain sensor as SDR, and what companding adds to it as highlights.
  const bool extends_range = method == Method::kAdaptive && plan_.analysis.sensor.sensor == Sensor::kLight &&
                             settings.view != View::kFalseColor;
  const float sensor_top_level = extends_range ? plan_.analysis.sensor.white_ratio : 1;
  const double elapsed =
      settings.adaptation_seconds > 0 ? job.elapsed_seconds / settings.adaptation_seconds : kUnsmoothedTime;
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
          .elapsed = static_cast<float>(std::min(elapsed, kUnsmoothedTime)),
          .sensor_top_level = sensor_top_level,
          .freeze = settings.freeze,
          .follows_offset = !plan_.analysis.sensor.has_fixed_end()};
}

// Sets the axis and levels. For sensor input they are starting values that the analysis replaces.
void Planner::plan_setup(const Settings& settings) {
  AnalysisPlan& analysis = plan_.analysis;
  const PixelFormat& pixels = *config_.input.pixels;
  const Colorimetry& input = config_.input.colorimetry;
  const double white = signal_level(input, 1, 1) / signal_level(input, top_signal_, 1);
  analysis.setup = {
      .axis = analysis.scene.fixed_range ? fixed_range(settings, pixels.depth_bits) : Axis{},
      .levels = {0, 1, plan_gains(settings, config_.input), 1, tuning::kMosaicRootOffset / analysis.sensor.white_ratio},
      .clipped_light = pixels.is_float() ? kInfiniteLight : static_cast<float>(kClippedShare * white),
      .units_per_level = analysis.sensor.has_counts ? kFullScaleCounts : analysis.scene.white_nits,
      .reading = plan_reading(settings, config_.input)};
  analysis.setup.metered_gains = analysis.setup.levels.gains;
  if (kind_ == SceneKind::kCounts) analysis.setup.clipped_light *= analysis.sensor.white_level;
}

// The level of a decoded light of 1. Grey counts are scaled by their axis instead.
double Planner::level_of_decoded_light(const Settings& settings) const {
  return signal_level(config_.input.colorimetry, top_signal_, settings.reference_white_nits) *
         (plan_.analysis.sensor.is_mosaic ? plan_.analysis.scene.sensor_top_level : 1);
}

void Planner::plan_decoding(const FrameJob& job, const Settings& settings) {
  AnalysisPlan& analysis = plan_.analysis;
  const Colorimetry& in = config_.input.colorimetry;
  const double unit = level_of_decoded_light(settings);
  const std::optional<Matrix3> color_matrix = plan_color_matrix(settings, config_.input);
  const Vector3 luminance = color_matrix ? (Matrix3{luminance_weights(kRec709)} * *color_matrix)[0] : input_luminance_;
  analysis.decode = {.is_rgb = analysis.input.family == Family::kRgb || analysis.sensor.is_mosaic,
                     .is_dolby = config_.input.is_dolby,
                     .level_is_max_rgb = range_ == OutputRange::kHdr,
                     .is_mosaic = analysis.sensor.is_mosaic,
                     .transfer = in.transfer,
                     .matrix = chroma_to_rgb(in),
                     .luminance = narrowed(luminance, unit),
                     .scene_luminance = narrowed(input_luminance_),
                     .top_light = analysis.input.is_float() ? kInfiniteLight : 1,
                     .channel_level = static_cast<float>(unit),
                     .decompanding = plan_decompanding(settings, config_.input)};
  plan_.dolby_tables = nullptr;
  if (!config_.input.is_dolby) return;
  if (!kHasDolby || job.dolby == nullptr) throw std::runtime_error("A Dolby Vision frame came without its metadata");
  analysis.decode.dolby = plan_dolby(*job.dolby);
  analysis.decode.dolby.tables = engine_dolby_tables_;
  if (job.dolby->curves != dolby_tables_.curves) fill_dolby_tables(job.dolby->curves, dolby_tables_);
  plan_.dolby_tables = &dolby_tables_;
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
  crop_shares_ = state.crop_shares;
  plan_.analysis.extent = state.analysis;
  plan_.analysis.sensor = state.sensor_params;
  return true;
}

void Planner::describe_scene(SceneState& state) const {
  state.input = config_.input.pixels;
  state.kind = kind_;
  state.is_hdr_output = is_hdr(config_.output.colorimetry.transfer);
  state.identity = identity_;
  state.crop_shares = crop_shares_;
  state.analysis = plan_.analysis.extent;
  state.sensor_params = plan_.analysis.sensor;
}

}  // namespace tonemap
