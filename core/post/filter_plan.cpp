#include "core/post/filter_plan.h"

#include <utility>

namespace tonemap {
namespace {

// Scratch codes leave room for a sixth of the range beyond black and white, as limited-range video may use it.
constexpr float kScratchCodesPerValue = 49152;
constexpr float kScratchBlackCode = 8192;
constexpr float kScratchNeutralCode = 32768;

std::ptrdiff_t scratch_stride_bytes(int width) { return round_up(2 * width, 32); }

class Router {
 public:
  Router(const Settings& settings, const VideoFormat& output, FieldPlan& field)
      : settings_(settings), colorimetry_(output.colorimetry), field_(field), output_(field.target) {}

  void route(const ScratchLayout& layout, std::uint8_t* scratch) {
    const bool blurs = settings_.blur_sigma_pixels > 0;
    const bool sharpens = settings_.sharpen_amount > 0;
    const bool shows_gradient = settings_.view == View::kGradient;
    // Luma is one plane of YUV, but needs all three planes of RGB. The gradient view is grey, so it needs only one.
    const int luma_targets = output_.family == Family::kRgb ? 3 : 1;
    const int luma_planes = shows_gradient ? 1 : luma_targets;
    int planes = sharpens || shows_gradient ? luma_planes : 0;
    if (blurs && !shows_gradient) planes = output_.color_components();

    for (int index = 0; index < planes; ++index) {
      current_.at(index) = layout.plane(scratch, index, output_.components.at(index), is_chroma(index));
      field_.target.components.at(index) = current_.at(index);
    }
    spare_ = layout.plane(scratch, ScratchLayout::kSparePlane, output_.components[0], false);

    for (int index = 0; blurs && index < planes; ++index) {
      add_blur(index, index >= luma_planes || !(sharpens || shows_gradient));
    }
    if (sharpens) add_sharpen(luma_planes, !shows_gradient);
    if (shows_gradient) {
      FilterPass& pass = add_pass(FilterKind::kGradient, 0, 1, 0);
      send_to_output(pass, 0, luma_targets);
    }
  }

 private:
  bool is_chroma(int index) const { return tonemap::is_chroma(output_.family, index); }

  FilterPass& add_pass(FilterKind kind, int first_plane, int planes, double sigma_pixels) {
    const bool chroma = is_chroma(first_plane);
    const Component& source = current_.at(first_plane);
    FilterPass& pass = field_.passes.at(field_.pass_count++);
    pass = {.kind = kind,
            .border = settings_.border,
            .source_count = planes,
            .border_code =
                source.zero_code + (chroma ? 0 : static_cast<float>(settings_.border_value) * source.codes_per_value),
            .across = gaussian_taps(sigma_pixels / (chroma ? 1 << output_.chroma_shift_x : 1)),
            .down = gaussian_taps(sigma_pixels / (chroma ? 1 << output_.chroma_shift_y : 1) / field_.row_step)};
    for (int index = 0; index < planes; ++index) pass.sources.at(index) = current_.at(first_plane + index);
    const auto kr = static_cast<float>(colorimetry_.kr);
    const auto kb = static_cast<float>(colorimetry_.kb);
    pass.luma = planes == 3 ? Weights{kr, 1 - kr - kb, kb} : Weights{1, 0, 0};
    return pass;
  }

  void send_to_output(FilterPass& pass, int first, int count) const {
    pass.target_count = count;
    for (int index = 0; index < count; ++index) pass.targets.at(index) = output_.components.at(first + index);
  }

  // The plane that was read becomes the spare.
  void send_to_spare(FilterPass& pass, int index) {
    pass.targets[0] = spare_;
    std::swap(spare_, current_.at(index));
  }

  void add_blur(int index, bool is_last) {
    FilterPass& pass = add_pass(FilterKind::kBlur, index, 1, settings_.blur_sigma_pixels);
    if (is_last) {
      send_to_output(pass, index, 1);
    } else {
      send_to_spare(pass, index);
    }
  }

  void add_sharpen(int planes, bool is_last) {
    FilterPass& pass = add_pass(FilterKind::kSharpen, 0, planes, settings_.sharpen_sigma_pixels);
    pass.amount = static_cast<float>(settings_.sharpen_amount);
    if (settings_.sharpen_threshold_codes > 0) {
      const double threshold_codes = std::max(settings_.sharpen_threshold_codes, 1e-6);
      pass.inverse_threshold = static_cast<float>(eight_bit_codes_per_value(colorimetry_) / threshold_codes);
    }
    if (is_last) {
      send_to_output(pass, 0, planes);
    } else {
      send_to_spare(pass, 0);
    }
  }

  const Settings& settings_;
  const Colorimetry& colorimetry_;
  FieldPlan& field_;
  Picture output_;
  std::array<Component, 3> current_;
  Component spare_;
};

}  // namespace

ScratchLayout::ScratchLayout(const PixelFormat& pixels, Size size) {
  for (int index = 0; index <= kSparePlane; ++index) {
    const bool full_size = index == 0 || index == kSparePlane;
    const int width = ceil_div(size.width, full_size ? 1 : 1 << pixels.chroma_shift_x);
    const int rows = ceil_div(size.height, full_size ? 1 : 1 << pixels.chroma_shift_y);
    const bool needed = full_size || index < pixels.color_components();
    offsets_bytes_.at(index + 1) = offsets_bytes_.at(index) + (needed ? scratch_stride_bytes(width) * rows : 0);
  }
}

Component ScratchLayout::plane(std::uint8_t* base, int index, const Component& like, bool is_chroma) const {
  return scratch_plane(base + offsets_bytes_.at(index), like.size(), is_chroma);
}

std::size_t scratch_plane_bytes(Size size) { return scratch_stride_bytes(size.width) * size.height; }

Component scratch_plane(std::uint8_t* memory, Size size, bool is_chroma) {
  return {.plane = memory,
          .stride_bytes = scratch_stride_bytes(size.width),
          .width = size.width,
          .height = size.height,
          .step = 2,
          .max_code = 0xFFFF,
          .zero_code = is_chroma ? kScratchNeutralCode : kScratchBlackCode,
          .codes_per_value = kScratchCodesPerValue,
          .value_per_code = 1 / kScratchCodesPerValue,
          .storage = Storage::kU16};
}

void route_filters(const Settings& settings, const VideoFormat& output, std::uint8_t* scratch, FieldPlan& field) {
  field.pass_count = 0;
  if (uses_filters(settings)) {
    Router(settings, output, field).route(ScratchLayout(*output.pixels, field.target.size()), scratch);
  }
}

}  // namespace tonemap
