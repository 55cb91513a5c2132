#include "core/plan/field_plan.h"

#include <algorithm>

namespace tonemap {
namespace {

// A window is at most this much larger than its crop.
constexpr Size kMostWindowMargin{32, 4};

Rect whole(const Picture& picture) { return {0, 0, picture.width(), picture.height()}; }

// A picture in planes of scratch memory, with the size of `like`. It is 4:4:4 unless it `keeps_sampling` of `like`.
Picture scratch_picture(const Picture& like, Family family, bool keeps_sampling, bool with_alpha,
                        std::uint8_t* memory) {
  Picture picture = keeps_sampling ? like : Picture{};
  picture.family = family;
  picture.interlaced = like.interlaced;
  picture.components = {};
  for (int index = 0; index < 4; ++index) {
    if (index == 3 ? !with_alpha : index >= picture.color_components()) continue;
    const Size size = like.components.at(keeps_sampling && is_chroma(family, index) ? index : 0).size();
    picture.components.at(index) = scratch_plane(memory, size, is_chroma(family, index));
    memory += scratch_plane_bytes(size);
  }
  return picture;
}

bool has_alpha(const Picture& picture) { return picture.components[3].plane != nullptr; }

// The picture that passes between the remap and the resampling of codes, whichever comes first.
Picture picture_between(Scaling scaling, const Picture& input, const Picture& rendered, std::uint8_t* memory) {
  if (scaling == Scaling::kCodesLast) return scratch_picture(input, rendered.family, false, has_alpha(input), memory);
  if (scaling != Scaling::kCodesFirst) return {};
  const bool keeps_sampling = input.family == Family::kYuv && rendered.family == Family::kYuv;
  return scratch_picture(rendered, input.family, keeps_sampling, has_alpha(input), memory);
}

// The target of a remap, which filters chroma that is known for every pixel on its way down, to avoid aliasing.
Picture sited_target(Picture target, const Picture& source, const RenderPlan& render) {
  const bool resamples = render.scaling == Scaling::kLight;
  const bool is_grey = (render.pixel.steps & (step::kGrey | step::kPalette)) == step::kGrey;
  target.smooths_chroma =
      (resamples || source.chroma_shift_x == 0) && target.chroma_shift_x != 0 && target.chroma_phase_x == 0 && !is_grey;
  if (resamples || source.chroma_shift_y == 0) target.chroma_phase_y = 0.5F;
  return target;
}

// Whether SDR must be shaded before its codes are resampled. The reader has to mend the invalid pixels of floats, and
// only R'G'B' can be weighted by alpha.
bool needs_shading_first(const StreamConfig& config) {
  const PixelFormat& input = *config.input.pixels;
  const bool keeps_alpha = input.fourth == Fourth::kAlpha && config.output.pixels->fourth == Fourth::kAlpha;
  return input.is_float() || (keeps_alpha && input.family == Family::kYuv);
}

}  // namespace

// Networks were trained on SDR that was resampled as codes. HDR shrinks as light, so that small lights keep their
// brightness.
Scaling scaling_of(const StreamConfig& config, const Framing& framing) {
  if (config.input.colorimetry.function().is_for_sdr_display()) {
    return needs_shading_first(config) ? Scaling::kCodesLast : Scaling::kCodesFirst;
  }
  const Size from = framing.crop.size();
  const Size to = framing.rendered_size();
  return from != to && from.width <= to.width && from.height <= to.height ? Scaling::kCodesLast : Scaling::kLight;
}

std::size_t resampled_codes_bytes(const StreamConfig& config) {
  const auto bytes = [](Size size) {
    return scratch_plane_bytes({size.width + kMostWindowMargin.width, size.height + kMostWindowMargin.height});
  };
  const Size output = config.output_size();
  const std::size_t planes = config.input.pixels->fourth == Fourth::kAlpha ? 4 : 3;
  return planes * std::max({bytes(output), bytes(output.transposed_if(true)),
                            needs_shading_first(config) ? bytes(config.input_size()) : 0});
}

void plan_fields(const StreamConfig& config, const Picture& input, const Rect& crop, const RenderMemory& memory,
                 const Settings& settings, RenderPlan& render) {
  const Scaling scaling = render.scaling;
  const Picture& rendered = render.rendered;
  const Picture between = picture_between(scaling, input, rendered, memory.resampled_codes);
  const Picture& source = scaling == Scaling::kCodesFirst ? between : input;
  const bool ends_in_codes = scaling == Scaling::kCodesLast || scaling == Scaling::kCodesOnly;
  const Picture target = ends_in_codes ? rendered : sited_target(rendered, source, render);

  const int fields = field_count(input);
  for (int index = 0; index < fields; ++index) {
    // The crop's first row goes to the output's top field, whichever field of the input it lies in.
    const int input_field = (index + crop.y) % fields;
    FieldPlan& field = render.field_plans.at(index);
    field.first_row = scaling == Scaling::kCodesFirst ? index : input_field;
    field.row_step = fields;
    field.source = field_of(source, field.first_row);
    field.target = field_of(target, index);
    route_filters(settings, config.output, memory.filter_scratch, field);

    const FieldPart from{scaling == Scaling::kCodesLast ? between : input, crop, input_field};
    const FieldPart to{scaling == Scaling::kCodesFirst ? between : target, whole(target), index};
    if (scaling == Scaling::kLight) {
      const auto [across, down] = resample_axes<Cubic::kForLight>(from, to, 0);
      field.light = {across, down, has_alpha(input)};
    } else if (scaling != Scaling::kNone) {
      CodeResampling& codes = field.codes.emplace(plan_code_resampling(from, to));
      codes.is_coarse = is_coarse(rendered.components[0]) && field.pass_count == 0;
      for (PlaneResampling& plane : codes.planes) {
        plane.across.rings_less = plane.down.rings_less = !config.input.colorimetry.function().is_for_sdr_display();
      }
      // The filters may have redirected some components to their own scratch memory.
      for (int own = 0; ends_in_codes && own < 3; ++own) codes.planes.at(own).target = field.target.components.at(own);
      if (scaling == Scaling::kCodesLast) field.target = field_of(between, input_field);
    }
  }
}

}  // namespace tonemap
