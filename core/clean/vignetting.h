// Brightens the cleaned picture towards its corners, in place and in linear light.
#pragma once

#include "core/base/team.h"
#include "core/clean/clean_plan.h"
#include "core/pixel/lanes.h"
#include "core/sensor/sensor.h"

namespace tonemap {

struct VignettingPlan {
  Picture picture;  // the whole frame
  Weights corner_gains;
  // For counts, and for linear RGB.
  bool is_linear;
  Decompanding decompanding;
  // For a signal with a transfer function.
  ChromaToRgb matrix;
  EncodeParams encode;

  // A call of correct_block() covers the pixels that share their chroma.
  TONEMAP_SHARED Size blocks() const { return picture.components[picture.family == Family::kYuv ? 1 : 0].size(); }

  TONEMAP_SHARED float gain(int channel, int x, int y) const {
    const auto width = static_cast<float>(picture.width());
    const auto height = static_cast<float>(picture.height());
    const float across = static_cast<float>((2 * x) + 1) - width;
    const float down = static_cast<float>((2 * y) + 1) - height;
    return mix(1, corner_gains[channel], ((across * across) + (down * down)) / ((width * width) + (height * height)));
  }
};

// Undoes lanes::decompand().
TONEMAP_SHARED float compand(const Decompanding& curve, float linear) {
  float value = linear;
  float slope = 0;
  float knee_linear = curve.first_level;
  for (int knee = 0; knee < curve.knees; ++knee) {
    if (knee > 0) knee_linear += slope * (curve.starts[knee] - curve.starts[knee - 1]);
    if (knee > 0 && knee_linear > linear) break;
    slope += curve.slope_changes[knee];
    value = curve.starts[knee] + ((linear - knee_linear) / slope);
  }
  return value;
}

// Nothing becomes brighter than the sensor clips, and what has clipped stays so, which keeps highlights neutral.
TONEMAP_SHARED void correct_linear_sample(const VignettingPlan& plan, const SensorLevels& levels, int component,
                                          int channel, int x, int y) {
  const Component& samples = plan.picture.components[component];
  const float level = lanes::decompand(plan.decompanding, read_value(samples, x, y));
  const float white = levels.black + (levels.clip / levels.scale);
  if (level >= white) return;
  const float least_gain = level >= mix(levels.black, white, kClippedShare) ? 1 : 0;
  const float corrected = minimum(mix(levels.black, level, maximum(plan.gain(channel, x, y), least_gain)), white);
  write_cleaned(samples, x, y, samples.zero_code + (compand(plan.decompanding, corrected) / samples.value_per_code));
}

TONEMAP_SHARED float corrected_signal(const EncodeParams& encode, float signal, float gain) {
  if (signal <= 0 || signal >= 1) return signal;
  if (signal >= kClippedShare) gain = maximum(gain, 1.0F);
  if (encode.transfer != Transfer::kSrgb) return minimum(signal * power(gain, encode.inverse_gamma), 1.0F);
  const float light = signal <= 0.04045F ? signal / 12.92F : power((signal + 0.055F) / 1.055F, 2.4F);
  return lanes::encode_srgb(encode, lanes::grey(minimum(light * gain, 1.0F))).first;
}

TONEMAP_SHARED void correct_signal_block(const VignettingPlan& plan, Point block) {
  const Picture& picture = plan.picture;
  const auto write = [&](int component, Point at, float value) {
    const Component& samples = picture.components[component];
    write_cleaned(samples, at.x, at.y, samples.zero_code + (value * samples.codes_per_value));
  };
  const bool has_colors = picture.color_components() == 3;
  const bool is_rgb = picture.family == Family::kRgb;
  const float second = has_colors ? read_value(picture.components[1], block.x, block.y) : 0;
  const float third = has_colors ? read_value(picture.components[2], block.x, block.y) : 0;
  const ChromaToRgb& matrix = plan.matrix;
  Sums<3> totals{};
  for (int index = 0; index < 1 << (picture.chroma_shift_x + picture.chroma_shift_y); ++index) {
    const int row = index >> picture.chroma_shift_x;
    // Each row of interlaced 4:2:0 chroma belongs to two rows of one field.
    const int y = picture.interlaced && picture.chroma_shift_y != 0 ? (block.y / 2 * 4) + (block.y % 2) + (2 * row)
                                                                    : (block.y << picture.chroma_shift_y) + row;
    const int x = (block.x << picture.chroma_shift_x) + (index & picture.chroma_shift_x);
    if (x >= picture.width() || y >= picture.height()) continue;
    const float first = read_value(picture.components[0], x, y);
    const auto channel = [&](int own, float signal) {
      return corrected_signal(plan.encode, signal, plan.gain(has_colors ? own : 1, x, y));
    };
    lanes::Triple<float> color{
        channel(0, is_rgb ? first : first + (matrix.red_per_cr * third)),
        channel(1, is_rgb ? second : first + (matrix.green_per_cb * second) + (matrix.green_per_cr * third)),
        channel(2, is_rgb ? third : first + (matrix.blue_per_cb * second))};
    if (!is_rgb) color = lanes::rgb_to_yuv(plan.encode, color);
    write(0, {x, y}, color.first);
    totals = {totals[0] + 1, totals[1] + color.second, totals[2] + color.third};
  }
  if (!has_colors || totals[0] == 0) return;
  write(1, block, totals[1] / totals[0]);
  write(2, block, totals[2] / totals[0]);
}

// `setup` is what the analysis has found of the sensor. Thermal counts have no black level, and are left alone.
TONEMAP_SHARED void correct_block(const VignettingPlan& plan, const FrameSetup& setup, Point block) {
  const Picture& picture = plan.picture;
  const auto [x, y] = block;
  if (!plan.is_linear) {
    correct_signal_block(plan, block);
  } else if (picture.family == Family::kRgb) {
    for (int channel = 0; channel < 3; ++channel) correct_linear_sample(plan, setup.levels, channel, channel, x, y);
  } else if (picture.family == Family::kBayer) {
    correct_linear_sample(plan, setup.levels, 0, ((x ^ picture.red.x) & 1) + ((y ^ picture.red.y) & 1), x, y);
  } else if (setup.axis.kind == AxisKind::kLightCounts) {
    correct_linear_sample(plan, {setup.axis.low_level, setup.axis.position_per_level, {}, setup.levels.clip}, 0, 1, x,
                          y);
  }
}

}  // namespace tonemap
