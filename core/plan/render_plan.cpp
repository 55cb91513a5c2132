// The half of the planner that decides how the output is drawn.
#include <cmath>

#include "core/plan/planner.h"
#include "core/plan/sensor_plan.h"
#include "core/plan/step_plan.h"

namespace tonemap {
namespace {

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

}  // namespace

void Planner::plan_render(const Picture& input, const Frame& output, std::uint8_t* scratch, const Settings& settings) {
  RenderPlan& render = plan_.render;
  render.window = config_.rendered_window();
  render.output = picture_of(output, config_.output, render.window.width, render.window.height, input.interlaced);
  const bool dithers = settings.dither && config_.input.pixels->depth_bits > config_.output.pixels->depth_bits;
  for (int index = 0; index < 3; ++index) render.output.components.at(index).dithered = dithers;
  render.draws_scope = settings.show_scope;
  render.pixel.decode = plan_.analysis.decode;
  plan_rendering(settings);
  if (plan_.reports) plan_.inspect = inspect_params(settings);

  Picture source = input;
  if (keeps_signal(settings)) {
    render.pixel.render.rendering = config_.uses_quick_paths && keeps_layout() ? Rendering::kCopy : Rendering::kSignal;
    render.pixel.steps = step::kUnchanged;
  } else {
    render.pixel.steps = plan_steps(plan_, config_, settings);
    source = plan_.analysis.input;
  }
  // Co-sited chroma takes only one pixel's value. If the source has full-resolution chroma, the block is averaged
  // instead, to avoid aliasing.
  if (source.chroma_shift_x == 0) render.output.chroma_phase_x = 0.5F;
  if (source.chroma_shift_y == 0) render.output.chroma_phase_y = 0.5F;
  // Padding is copied to padding, but never taken for alpha.
  if (config_.input.pixels->fourth == Fourth::kPadding && config_.output.pixels->fourth == Fourth::kAlpha) {
    source.components[3] = {};
  }

  source = window_of(source, render.window);
  for (int index = 0; index < field_count(source); ++index) {
    FieldPlan& field = render.field_plans.at(index);
    field.source = field_of(source, index);
    field.target = field_of(render.output, index);
    field.first_row = render.window.y + index;
    field.row_step = field_count(source);
    route_filters(settings, config_.output, scratch_layout_, scratch, field);
  }
}

void Planner::plan_range(const Settings& settings) {
  const Palette palette = config_.input.pixels->family == Family::kGray ? settings.palette : Palette::kGray;
  plan_.render.palette = palette_table(settings.view == View::kFalseColor ? Palette::kTurbo : palette);
  range_ = kind_ == SceneKind::kSdr ? OutputRange::kSdrInHdr : OutputRange::kHdr;
  if (plan_.render.palette || settings.method == Method::kEqualize) range_ = OutputRange::kCodesInHdr;
  if (!is_hdr(config_.output.colorimetry.transfer)) range_ = OutputRange::kSdr;
  if (settings.show_scope) plan_.render.scope_white_code = white_code(settings, config_.output.colorimetry);
}

void Planner::plan_rendering(const Settings& settings) {
  RenderPlan& render = plan_.render;
  const Colorimetry& out = config_.output.colorimetry;
  const SceneParams& scene = plan_.analysis.scene;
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
  const bool wraps_sdr_in_hdr = range_ == OutputRange::kCodesInHdr;
  render.lut = rendering == Rendering::kFalseColor ? nullptr : settings.lut;
  render.shaper = render.lut ? render.lut->shaper : nullptr;
  render.pixel.render = {
      .rendering = rendering,
      .kind = kind_,
      .local_contrast = local,
      .dehazes = scene.dehaze > 0,
      .keeps_highlights = range_ == OutputRange::kHdr,
      .wraps_sdr_in_hdr = wraps_sdr_in_hdr,
      .grades = wraps_sdr_in_hdr || render.palette || render.lut || settings.view != View::kPicture,
      .to_output = narrowed(color_correction(settings, output_luminance_) * to_output, unit),
      .to_plain = narrowed(to_output, shown_unit),
      .luminance = narrowed(output_luminance_),
      .sdr_to_hdr_primaries = narrowed(wraps_sdr_in_hdr && render.palette ? convert_primaries(kRec709, out.primaries)
                                                                          : diagonal({1, 1, 1})),
      .white_light = white_light,
      .exposure_gain = scene.exposure_gain,
      .gain_limit = counts ? kInfiniteLight : scene.max_gain * scene.exposure_gain * white_light,
      .split_x = settings.view == View::kSplit ? static_cast<float>(render.window.width) / 2 : 0};
  render.pixel.encode = plan_encoding(settings, out, range_, counts);
  render.pixel.render.inverse_gamma =
      wraps_sdr_in_hdr ? static_cast<float>(1 / kDisplayGamma) : render.pixel.encode.inverse_gamma;
}

// Whether the output's R'G'B' equals the input's, so that no tone mapping is needed.
bool Planner::keeps_signal(const Settings& settings) const {
  const Colorimetry& from = config_.input.colorimetry;
  const Colorimetry& to = config_.output.colorimetry;
  const Method method = plan_.analysis.scene.method;
  const bool idle =
      method == Method::kNone || (method == Method::kAdaptive && kind_ == SceneKind::kSdr && settings.strength == 0);
  const bool same_signal = from.transfer == to.transfer && from.gamma == to.gamma && from.primaries == to.primaries &&
                           spans_whole_signal(settings, to) && !config_.input.is_dolby;
  const bool full_scale_counts =
      plan_.analysis.scene.fixed_range && !plan_.analysis.sensor.has_fixed_end() && !is_hdr(to.transfer);
  const bool has_front_end =
      plan_.analysis.sensor.is_mosaic || plan_.analysis.scene.dehaze > 0 ||
      (is_linear_rgb(config_.input) &&
       (plan_.analysis.finds_setup() || settings.black_level_counts >= 0 || settings.white_level_counts > 0 ||
        settings.color_matrix || settings.channel_gains != Vector3{1, 1, 1}));
  const bool uncorrected = settings.exposure_stops == 0 && keeps_colors(settings);
  return idle && !has_front_end && uncorrected && !plan_.render.pixel.render.grades &&
         !plan_.analysis.input.is_float() && (same_signal || full_scale_counts);
}

// Whether input and output share their colour model, matrix and chroma sampling, so that samples map one to one.
bool Planner::keeps_layout() const {
  const Picture& in = plan_.analysis.input;
  const Picture& out = plan_.render.output;
  const Colorimetry& from = config_.input.colorimetry;
  const Colorimetry& to = config_.output.colorimetry;
  return in.family == out.family && in.chroma_shift_x == out.chroma_shift_x &&
         in.chroma_shift_y == out.chroma_shift_y && from.kr == to.kr && from.kb == to.kb &&
         from.cosited_x == to.cosited_x && from.cosited_y == to.cosited_y;
}

InspectParams Planner::inspect_params(const Settings& settings) const {
  DecodeParams decode = plan_.analysis.decode;
  decode.level_is_max_rgb = false;  // probes read luminance
  return {.input = window_of(plan_.analysis.input, plan_.render.window),
          .output = plan_.render.output,
          .decode = decode,
          .levels = plan_.analysis.setup.levels,
          .output_matrix = chroma_to_rgb(config_.output.colorimetry),
          .output_luma = plan_.render.pixel.encode.luma,
          .codes_per_value = eight_bit_codes_per_value(config_.output.colorimetry),
          .setup_on_device = plan_.analysis.finds_setup(),
          .probe_size_pixels = settings.probe_size_pixels,
          .probes = settings.probes};
}

}  // namespace tonemap
