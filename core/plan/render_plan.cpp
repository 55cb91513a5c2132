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

// The line through the middle of the crop that stands upright once the picture has been turned.
SplitLine split_line(const Rect& crop, const Turn& turn) {
  const bool is_mirrored = turn.transposes ? turn.mirrors_y : turn.mirrors_x;
  const float sign = is_mirrored ? -1 : 1;
  const auto middle = [](int start, int length) { return static_cast<float>((2 * start) + length - 1) / 2; };
  // A middle column or row belongs to the left half.
  constexpr float kTowardsLeft = -0.25F;
  if (turn.transposes) return {0, sign, kTowardsLeft - (sign * middle(crop.y, crop.height))};
  return {sign, 0, kTowardsLeft - (sign * middle(crop.x, crop.width))};
}

}  // namespace

void Planner::plan_render(const Picture& input, const Frame& output, const EngineMemory& memory,
                          const Settings& settings) {
  RenderPlan& render = plan_.render;
  const Size output_size = config_.output_size();
  render.output = picture_of(output, config_.output, output_size.width, output_size.height, input.interlaced);
  const bool dithers = settings.dither && config_.input.pixels->depth_bits > config_.output.pixels->depth_bits;
  for (int index = 0; index < 3; ++index) render.output.components.at(index).dithered = dithers;
  render.rendered = render.output;
  render.placing.reset();
  if (framing_.moves_picture(output_size)) {
    const auto [width, height] = framing_.rendered_size();
    const Frame frame = PackedLayout(*config_.output.pixels, width, height).frame_at(memory.rendered_picture);
    render.rendered = picture_of(frame, config_.output, width, height, input.interlaced);
    for (int index = 0; index < 3; ++index) render.rendered.components.at(index).dithered = dithers;
    render.placing = plan_placing(render.rendered, render.output, framing_);
  }
  render.draws_scope = settings.show_scope;
  render.pixel.decode = plan_.analysis.decode;
  plan_rendering(settings);
  if (plan_.reports) plan_.inspect = inspect_params(settings);

  Picture source = input;
  if (keeps_signal(settings)) {
    const bool copies = config_.uses_quick_paths && keeps_layout() && !resamples_;
    render.pixel.render.rendering = copies ? Rendering::kCopy : Rendering::kSignal;
    render.pixel.steps = step::kUnchanged;
  } else {
    render.pixel.steps = plan_steps(plan_, config_, settings);
    source = plan_.analysis.input;
  }
  // Padding is copied to padding, but never taken for alpha.
  if (config_.input.pixels->fourth == Fourth::kPadding &&
      (config_.output.pixels->fourth == Fourth::kAlpha || resamples_)) {
    source.components[3] = {};
  }
  plan_fields(source, memory.filter_scratch, settings);
  if (!resamples_) return;
  render.pixel.scaled_encode = plan_encoding(settings, config_.output.colorimetry, range_, false);
  stop_at_light(render.pixel);
}

void Planner::plan_fields(const Picture& source, std::uint8_t* scratch, const Settings& settings) {
  RenderPlan& render = plan_.render;
  // Chroma that is known for every pixel is filtered on its way down, to avoid aliasing.
  Picture target = render.rendered;
  const bool is_grey = (render.pixel.steps & (step::kGrey | step::kPalette)) == step::kGrey;
  target.smooths_chroma = (resamples_ || source.chroma_shift_x == 0) && target.chroma_shift_x != 0 &&
                          target.chroma_phase_x == 0 && !is_grey;
  if (resamples_ || source.chroma_shift_y == 0) target.chroma_phase_y = 0.5F;

  const Rect crop = in_window(framing_.crop);
  const int fields = field_count(source);
  for (int index = 0; index < fields; ++index) {
    FieldPlan& field = render.field_plans.at(index);
    const ResampleAxis down{crop.y, crop.height, target.height(), index, fields};
    field.source = field_of(source, down.input_field());
    field.target = field_of(target, index);
    field.first_row = down.input_field();
    field.row_step = fields;
    field.resampling.reset();
    if (resamples_) {
      field.resampling = {
          .across = {crop.x, crop.width, target.width()}, .down = down, .has_alpha = plan_.analysis.skips_transparent};
    }
    route_filters(settings, config_.output, scratch, field);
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
      .splits = settings.view == View::kSplit,
      .split_line = split_line(in_window(framing_.crop), framing_.turn)};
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
  return {.input = plan_.analysis.input,
          .output = plan_.render.rendered,
          .crop = in_window(framing_.crop),
          .window_origin = {window_.x, window_.y},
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
