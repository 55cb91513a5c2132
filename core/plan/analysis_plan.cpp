#include "core/plan/analysis_plan.h"

#include <cmath>
#include <utility>

#include "core/format/camera_log.h"
#include "core/pixel/dolby_plan.h"
#include "core/sensor/sensor_plan.h"
#include "core/sensor/tuning.h"

namespace tonemap {
namespace {

constexpr double kUnsmoothedTime = 1e6;  // an elapsed time long enough to forget any scene
constexpr float kMostCreepTime = 0.25F;  // in units of adaptation-time; a longer step can move the gains far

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

void plan_metering(const FrameSource& source, const Settings& settings, AnalysisPlan& analysis) {
  const Rect metered = settings.metering_region.clipped_to(source.framing.crop);
  analysis.region = source.in_window(metered.empty() ? source.shown : metered);
  analysis.sample_grid = SampleGrid::covering(source.crop(), analysis.region);
  analysis.count_grid =
      analysis.sensor.is_mosaic ? SampleGrid::covering(source.crop(), analysis.region, 2) : analysis.sample_grid;
}

SensorParams sensor_params(const StreamPlan& stream, const FrameSource& source, const FrameJob& job,
                           const Settings& settings, const SceneHistory& before) {
  SensorParams sensor = plan_sensor(settings, stream.input);
  sensor.rebalances =
      sensor.balance != before.balance || (sensor.balance == WhiteBalance::kProbe && sensor.probe != before.grey_probe);
  sensor.may_be_thermal = stream.width * stream.height <= tuning::kMostThermalPixels;
  sensor.window_origin = {source.window.x, source.window.y};
  sensor.elapsed_seconds = static_cast<float>(settings.adaptation_seconds > 0 ? job.elapsed_seconds : kUnsmoothedTime);
  return sensor;
}

SceneParams scene_params(const StreamPlan& stream, const FrameJob& job, const Settings& settings,
                         const SensorParams& sensor) {
  const bool counts = stream.kind == SceneKind::kCounts;
  Method method = resolve_method(settings, stream.input, stream.output.colorimetry);
  const bool is_full_scale = method == Method::kNone && !sensor.has_fixed_end() && sensor.sensor != Sensor::kLight;
  const bool has_range = counts && (is_full_scale || (sensor.has_fixed_min() && sensor.has_fixed_max()));
  if (counts && sensor.has_fixed_end() && !has_range && method != Method::kEqualize) method = Method::kLinear;

  const double white = settings.reference_white_nits;
  // For SDR input the ceiling is white, even if the signal has codes above it.
  double ceiling_level = stream.kind == SceneKind::kHdr ? stream.level_of_signal(stream.top_signal, white) : 1;
  if (stream.input.pixels->is_float() && stream.input.colorimetry.transfer == Transfer::kLinear) {
    ceiling_level = kInfiniteLight;
  }
  // `adaptive` treats the range of a plain sensor as SDR, and what companding adds to it as highlights.
  const bool extends_range =
      method == Method::kAdaptive && sensor.sensor == Sensor::kLight && settings.view != View::kFalseColor;
  const float sensor_top_level = extends_range ? sensor.white_ratio : 1;
  const double elapsed =
      settings.adaptation_seconds > 0 ? job.elapsed_seconds / settings.adaptation_seconds : kUnsmoothedTime;
  const bool keeps_highlights = output_range(settings, stream) == OutputRange::kHdr;
  const bool dehazes = stream.kind == SceneKind::kSdr && method != Method::kNone && method != Method::kEqualize;
  // A stop of log footage is a stop in the scene, as if the camera had been opened up.
  const bool is_scene_light = stream.input.colorimetry.function().signal == Signal::kSceneLight;
  const auto exposure_gain =
      static_cast<float>(std::exp2(settings.exposure_stops * (is_scene_light ? kLogSystemGamma : 1)));
  return {.method = method,
          .kind = stream.kind,
          .white_nits = static_cast<float>(white),
          .ceiling_level = static_cast<float>(ceiling_level) * sensor_top_level,
          .fixed_peak_level = static_cast<float>(settings.source_peak_nits / white) * sensor_top_level,
          .output_peak_level = keeps_highlights ? static_cast<float>(settings.target_peak_nits / white) : 0,
          .exposure_gain = exposure_gain,
          .peak_gain = is_scene_light && method != Method::kAdaptive ? exposure_gain : 1,
          .strength = static_cast<float>(settings.strength),
          .max_gain = static_cast<float>(settings.max_gain),
          .local_contrast = static_cast<float>(settings.local_contrast),
          .dehaze = dehazes ? static_cast<float>(settings.dehaze) : 0,
          .elapsed = static_cast<float>(std::min(elapsed, kUnsmoothedTime)),
          .sensor_top_level = sensor_top_level,
          .keeps_exposure = is_scene_light,
          .freeze = settings.freeze,
          .follows_offset = !sensor.has_fixed_end(),
          .fixed_range = has_range};
}

// Chooses the passes that run, and whether they carry on from the previous frame's.
void plan_passes(const FrameJob& job, const Settings& settings, const CropShares& crop_shares,
                 const SceneHistory& before, AnalysisPlan& analysis) {
  SceneParams& scene = analysis.scene;
  const SensorParams& sensor = analysis.sensor;
  const bool is_equalized = scene.method == Method::kEqualize;
  const bool finds_setup = (sensor.has_counts && !scene.fixed_range) || sensor.balance != WhiteBalance::kManual;
  analysis.summarises = settings.report || settings.show_scope;
  analysis.bins = settings.bins;
  const bool needs_scene =
      analysis.summarises || scene.kind == SceneKind::kCounts || (scene.method != Method::kNone && !is_equalized);
  analysis.extent = needs_scene ? Analysis::kScene : Analysis::kNone;
  if (finds_setup) analysis.extent = Analysis::kSensorAndScene;
  analysis.filters_guide = scene.method == Method::kAdaptive && settings.view != View::kFalseColor &&
                           !scene.fixed_range && scene.local_contrast > 0 && scene.strength > 0;

  const SceneIdentity identity{scene.method, scene.fixed_range,
                               finds_setup ? Analysis::kSensorAndScene : Analysis::kNone,
                               is_equalized ? settings.bins : 0, scene.sensor_top_level};
  const bool restart = identity != before.identity || (job.restart && !settings.freeze);
  analysis.equalizes = is_equalized && (restart || !settings.freeze);
  scene.restart = restart || before.extent == Analysis::kNone;
  scene.is_reframed = has_jumped(before.crop_shares, crop_shares);
  // The scene may be metered with the previous frame's gains, unless there are none or they are due to jump.
  const bool gains_creep = !scene.restart && !sensor.rebalances && scene.elapsed < kMostCreepTime;
  analysis.balances_beside_scene = sensor.balance == WhiteBalance::kAuto && gains_creep;
  analysis.history = {identity, analysis.extent, sensor.balance, sensor.probe, crop_shares};
}

// The axis and levels. For sensor input they are starting values that the analysis replaces.
FrameSetup frame_setup(const StreamPlan& stream, const Settings& settings, const AnalysisPlan& analysis) {
  const PixelFormat& pixels = *stream.input.pixels;
  const double white = stream.level_of_signal(1, 1) / stream.level_of_signal(stream.top_signal, 1);
  FrameSetup setup{
      .axis = analysis.scene.fixed_range ? fixed_range(settings, pixels.depth_bits) : Axis{},
      .levels = {0, 1, plan_gains(settings, stream.input), 1, tuning::kMosaicRootOffset / analysis.sensor.white_ratio},
      .clipped_light = pixels.is_float() ? kInfiniteLight : static_cast<float>(kClippedShare * white),
      .units_per_level = analysis.sensor.has_counts ? kFullScaleCounts : analysis.scene.white_nits,
      .reading = plan_reading(settings, stream.input)};
  setup.metered_gains = setup.levels.gains;
  if (stream.kind == SceneKind::kCounts) setup.clipped_light *= analysis.sensor.white_level;
  return setup;
}

DecodeParams decode_params(const StreamPlan& stream, const Settings& settings, const AnalysisPlan& analysis) {
  const std::optional<Matrix3> color_matrix = plan_color_matrix(settings, stream.input);
  const Vector3 luminance =
      color_matrix ? (Matrix3{luminance_weights(kRec709)} * *color_matrix)[0] : stream.input_luminance;
  return {.is_rgb = analysis.input.family == Family::kRgb || analysis.sensor.is_mosaic,
          .is_dolby = stream.input.is_dolby,
          .level_is_max_rgb = analysis.scene.output_peak_level > 0,
          .is_mosaic = analysis.sensor.is_mosaic,
          .transfer = stream.input.colorimetry.transfer,
          .matrix = chroma_to_rgb(stream.input.colorimetry),
          .luminance = narrowed(luminance, analysis.unit_level),
          .scene_luminance = narrowed(stream.input_luminance),
          .top_light = analysis.input.is_float() ? kInfiniteLight : 1,
          .channel_level = static_cast<float>(analysis.unit_level),
          .decompanding = plan_decompanding(settings, stream.input)};
}

}  // namespace

AnalysisPlan plan_analysis(const StreamPlan& stream, const FrameSource& source, const FrameJob& job,
                           const Settings& settings, const SceneHistory& before) {
  const auto as_values = [&](Picture picture) {
    apply_levels(settings, stream.input, picture);
    return scaled_to_table(picture, stream.top_signal);
  };
  AnalysisPlan analysis{.input = as_values(source.picture)};
  // Transparent pixels are not metered if the output keeps their alpha.
  analysis.skips_transparent =
      stream.input.pixels->fourth == Fourth::kAlpha && stream.output.pixels->fourth == Fourth::kAlpha;
  analysis.sensor = sensor_params(stream, source, job, settings, before);
  const bool is_cleaned = source.picture.components[0].plane != source.uncleaned.components[0].plane;
  const bool estimates_light = analysis.sensor.has_counts && analysis.sensor.sensor != Sensor::kThermal;
  analysis.counted = is_cleaned && estimates_light ? as_values(source.uncleaned) : analysis.input;
  analysis.balanced = settings.vignetting == Vector3{1, 1, 1} ? analysis.counted : analysis.input;
  analysis.scene = scene_params(stream, job, settings, analysis.sensor);
  plan_metering(source, settings, analysis);
  plan_passes(job, settings, shares_of(source.shown, stream.input_size()), before, analysis);
  analysis.unit_level = stream.level_of_signal(stream.top_signal, settings.reference_white_nits) *
                        (analysis.sensor.is_mosaic ? analysis.scene.sensor_top_level : 1);
  analysis.decode = decode_params(stream, settings, analysis);
  if (stream.input.is_dolby) analysis.decode.dolby = plan_dolby(*job.dolby, source.dolby_tables);
  analysis.encode = plan_encoding(settings, stream.output.colorimetry, output_range(settings, stream),
                                  stream.kind == SceneKind::kCounts);
  analysis.setup = frame_setup(stream, settings, analysis);
  return analysis;
}

}  // namespace tonemap
