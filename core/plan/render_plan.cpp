#include "core/plan/render_plan.h"

#include <cmath>

#include "core/plan/field_plan.h"
#include "core/plan/step_plan.h"
#include "core/sensor/sensor_plan.h"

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

// What the render is planned from.
struct RenderFacts {
  const StreamPlan& stream;
  const FrameSource& source;
  const AnalysisPlan& analysis;
  const Settings& settings;
  OutputRange range;
};

Picture output_picture(const RenderFacts& facts, const Frame& frame, Size size) {
  const StreamPlan& stream = facts.stream;
  Picture picture = picture_of(frame, stream.output, size.width, size.height, facts.source.picture.interlaced);
  const bool dithers = facts.settings.dither && stream.input.pixels->depth_bits > stream.output.pixels->depth_bits;
  for (int index = 0; index < 3; ++index) picture.components.at(index).dithered = dithers;
  return picture;
}

// The pixels of the crop, in the picture that the shader reads.
Rect shaded_crop(const FrameSource& source, Scaling scaling) {
  const Size size = source.framing.rendered_size();
  return scaling == Scaling::kCodesFirst ? Rect{0, 0, size.width, size.height} : source.crop();
}

Rendering rendering_of(const SceneParams& scene, const Settings& settings) {
  if (settings.view == View::kFalseColor) return Rendering::kFalseColor;
  if (scene.method == Method::kEqualize) return Rendering::kEqualize;
  return scene.method == Method::kNone && scene.kind != SceneKind::kCounts ? Rendering::kClip : Rendering::kCurve;
}

// `render` must have its colour tables and its scaling.
RenderParams render_params(const RenderFacts& facts, const RenderPlan& render) {
  const auto& [stream, source, analysis, settings, range] = facts;
  const Primaries& primaries = stream.output.colorimetry.primaries;
  const SceneParams& scene = analysis.scene;
  const bool counts = stream.kind == SceneKind::kCounts;
  const std::optional<Matrix3> color_matrix = plan_color_matrix(settings, stream.input);
  const bool wraps_sdr_in_hdr = range == OutputRange::kCodesInHdr;
  const bool draws_rec709 = wraps_sdr_in_hdr && settings.lut_gives_sdr;
  const Matrix3 to_output =
      color_matrix ? convert_primaries(kRec709, primaries) * *color_matrix : stream.to_output_primaries;
  // Counts of fewer than 16 bits are shown against their own top.
  const double shown_unit = counts ? kFullScaleCounts / ((1 << stream.input.pixels->depth_bits) - 1.0)
                                   : analysis.unit_level / scene.sensor_top_level;
  const float white_light = scene.output_peak_level > 0 && !counts ? 1 / scene.output_peak_level : scene.white_light();
  const Matrix3 corrected = color_correction(settings, stream.output_luminance) * to_output;
  return {.rendering = rendering_of(scene, settings),
          .kind = stream.kind,
          .local_contrast = analysis.filters_guide,
          .dehazes = scene.dehaze > 0,
          .keeps_highlights = range == OutputRange::kHdr,
          .wraps_sdr_in_hdr = wraps_sdr_in_hdr,
          .lut_gives_sdr = settings.lut_gives_sdr,
          .grades = wraps_sdr_in_hdr || render.palette || render.lut || settings.view != View::kPicture,
          .to_output = narrowed(draws_rec709 ? convert_primaries(primaries, kRec709) * corrected : corrected,
                                analysis.unit_level),
          .to_plain = narrowed(to_output, shown_unit),
          .luminance = narrowed(stream.output_luminance),
          .sdr_to_hdr_primaries =
              narrowed(draws_rec709 || (wraps_sdr_in_hdr && render.palette) ? convert_primaries(kRec709, primaries)
                                                                            : diagonal({1, 1, 1})),
          .white_light = white_light,
          .exposure_gain = scene.exposure_gain,
          .gain_limit = counts ? kInfiniteLight : scene.max_gain * scene.exposure_gain * white_light,
          .splits = settings.view == View::kSplit,
          .split_line = split_line(shaded_crop(source, render.scaling), source.framing.turn),
          .inverse_gamma = wraps_sdr_in_hdr ? static_cast<float>(1 / kDisplayGamma) : analysis.encode.inverse_gamma};
}

// Whether the output's R'G'B' equals the input's, so that no tone mapping is needed.
bool keeps_signal(const RenderFacts& facts, const RenderParams& render) {
  const auto& [stream, source, analysis, settings, range] = facts;
  const Colorimetry& from = stream.input.colorimetry;
  const Colorimetry& to = stream.output.colorimetry;
  const Method method = analysis.scene.method;
  const bool idle = method == Method::kNone ||
                    (method == Method::kAdaptive && stream.kind == SceneKind::kSdr && settings.strength == 0);
  const bool same_signal = from.transfer == to.transfer && from.gamma == to.gamma && from.primaries == to.primaries &&
                           spans_whole_signal(settings, to) && !stream.input.is_dolby;
  const bool full_scale_counts =
      analysis.scene.fixed_range && !analysis.sensor.has_fixed_end() && !to.function().is_hdr();
  const bool has_levels = analysis.finds_setup() || settings.black_level_counts >= 0 ||
                          settings.white_level_counts > 0 || settings.color_matrix ||
                          settings.channel_gains != Vector3{1, 1, 1};
  const bool has_front_end =
      analysis.sensor.is_mosaic || analysis.scene.dehaze > 0 || (is_linear_rgb(stream.input) && has_levels);
  const bool uncorrected = settings.exposure_stops == 0 && keeps_colors(settings);
  return idle && !has_front_end && uncorrected && !render.grades && !analysis.input.is_float() &&
         (same_signal || full_scale_counts);
}

// Whether each component of the output is the input's, at some sampling.
bool keeps_components(const StreamConfig& config) {
  const Colorimetry& from = config.input.colorimetry;
  const Colorimetry& to = config.output.colorimetry;
  return config.input.pixels->family == config.output.pixels->family && from.kr == to.kr && from.kb == to.kb;
}

bool keeps_chroma_sites(const StreamConfig& config) {
  const PixelFormat& in = *config.input.pixels;
  const PixelFormat& out = *config.output.pixels;
  const Colorimetry& from = config.input.colorimetry;
  const Colorimetry& to = config.output.colorimetry;
  return in.chroma_shift_x == out.chroma_shift_x && in.chroma_shift_y == out.chroma_shift_y &&
         from.cosited_x == to.cosited_x && from.cosited_y == to.cosited_y;
}

GuideMap guide_map(const SampleGrid& grid, const Rect& crop, const Rect& shaded) {
  const auto along = [](const GridAxis& axis, int start, int length, int shaded_start, int shaded_length) {
    const float ratio = static_cast<float>(length) / static_cast<float>(shaded_length);
    const float step = 1 / static_cast<float>(axis.cell_pixels());
    return std::pair(axis.guide_place(start - shaded_start) + ((ratio - 1) * step / 2), ratio * step);
  };
  const auto [first_x, step_x] = along(grid.across, crop.x, crop.width, shaded.x, shaded.width);
  const auto [first_y, step_y] = along(grid.down, crop.y, crop.height, shaded.y, shaded.height);
  return {first_x, first_y, step_x, step_y};
}

// The fill colour, as the values of the output's components.
Weights fill_values(const RenderFacts& facts) {
  const Weights rgb = narrowed(facts.settings.fill_color);
  const auto [luma, cb, cr] = lanes::rgb_to_yuv(facts.analysis.encode, lanes::Triple<float>{rgb[0], rgb[1], rgb[2]});
  return facts.stream.output.pixels->family == Family::kRgb ? rgb : Weights{luma, cb, cr};
}

Picture own_picture(const RenderFacts& facts, const RenderMemory& memory) {
  const Size size = facts.source.framing.rendered_size();
  const PackedLayout layout(*facts.stream.output.pixels, size.width, size.height);
  return output_picture(facts, layout.frame_at(memory.rendered_picture), size);
}

void plan_turn_and_bars(const RenderFacts& facts, const RenderMemory& memory, RenderPlan& render) {
  const Framing& framing = facts.source.framing;
  render.rendered = own_picture(facts, memory);
  Picture resited = render.rendered;
  render.resiting = plan_resiting(resited, framing.turn, memory.resited_chroma);
  render.placing = plan_placing(resited, render.output, framing, fill_values(facts));
}

void plan_lens(const RenderFacts& facts, const Framing& framing, const RenderMemory& memory, RenderPlan& render) {
  render.rendered = own_picture(facts, memory);
  for (int field = 0; field < field_count(render.output); ++field) {
    render.warps.at(field) =
        plan_warp(render.rendered, render.output, field, framing, fill_values(facts), facts.analysis.skips_transparent);
  }
}

InspectParams inspect_params(const RenderFacts& facts, const Picture& rendered) {
  const auto& [stream, source, analysis, settings, range] = facts;
  DecodeParams decode = analysis.decode;
  decode.level_is_max_rgb = false;  // probes read luminance
  return {.input = analysis.input,
          .output = rendered,
          .crop = source.crop(),
          .window_origin = {source.window.x, source.window.y},
          .decode = decode,
          .levels = analysis.setup.levels,
          .output_matrix = chroma_to_rgb(stream.output.colorimetry),
          .output_luma = analysis.encode.luma,
          .codes_per_value = eight_bit_codes_per_value(stream.output.colorimetry),
          .setup_on_device = analysis.finds_setup(),
          .probe_size_pixels = settings.probe_size_pixels,
          .probes = settings.probes};
}

}  // namespace

RenderPlan plan_render(const StreamPlan& stream, const FrameSource& source, const AnalysisPlan& analysis,
                       const Frame& output, const RenderMemory& memory, const Settings& settings) {
  const RenderFacts facts{stream, source, analysis, settings, output_range(settings, stream)};
  RenderPlan render{};
  render.rendered = render.output = output_picture(facts, output, stream.output_size());
  if (source.through_lens) {
    plan_lens(facts, *source.through_lens, memory, render);
  } else if (source.framing.moves_picture(stream.output_size())) {
    plan_turn_and_bars(facts, memory, render);
  }
  render.scaling = source.resamples ? scaling_of(stream, source.framing) : Scaling::kNone;
  render.guide = guide_map(analysis.sample_grid, source.crop(), shaded_crop(source, render.scaling));
  render.draws_scope = settings.show_scope;
  if (render.draws_scope) render.scope_white_code = white_code(settings, stream.output.colorimetry);
  if (settings.report) render.inspect = inspect_params(facts, render.rendered);

  render.palette = palette_table(palette_of(settings, stream.input));
  render.lut = settings.view == View::kFalseColor ? nullptr : settings.lut;
  render.shaper = render.lut ? render.lut->shaper : nullptr;
  PixelParams& pixel = render.pixel;
  pixel.decode = analysis.decode;
  pixel.encode = analysis.encode;
  pixel.render = render_params(facts, render);
  Picture picture = source.picture;
  if (keeps_signal(facts, pixel.render)) {
    const bool copies =
        stream.uses_quick_paths && keeps_components(stream) && keeps_chroma_sites(stream) && !source.resamples;
    pixel.render.rendering = copies ? Rendering::kCopy : Rendering::kSignal;
    if (render.scaling == Scaling::kCodesFirst && keeps_components(stream)) render.scaling = Scaling::kCodesOnly;
    // Full-range RGB has no codes beyond black and white, and the quick writers take no such values.
    const bool clips = stream.uses_quick_paths && render.output.family == Family::kRgb &&
                       stream.output.colorimetry.full_range && !uses_filters(settings) &&
                       render.scaling != Scaling::kCodesLast;
    pixel.steps = step::kUnchanged | (clips ? step::kClip : 0);
  } else {
    pixel.steps = plan_steps(stream, analysis, render, settings);
    picture = analysis.input;
  }
  // Padding is copied to padding, but never taken for alpha. Only alpha that the output keeps is resampled.
  if ((stream.input.pixels->fourth == Fourth::kPadding && stream.output.pixels->fourth == Fourth::kAlpha) ||
      (source.resamples && !analysis.skips_transparent)) {
    picture.components[3] = {};
  }
  plan_fields(stream, picture, source.crop(), memory, settings, render);
  if (render.scaling == Scaling::kLight) {
    pixel.scaled_encode = plan_encoding(settings, stream.output.colorimetry, facts.range, false);
    stop_at_light(pixel);
  }
  return render;
}

}  // namespace tonemap
