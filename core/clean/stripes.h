// Finds the fixed offsets of a plane's columns and rows. The step between two lines is what most samples along them
// agree on, so detail that does not span the frame leaves no trace. The steps add up to a profile, and a line's offset
// is how far it lies from the trend of that profile.
#pragma once

#include "core/base/team.h"
#include "core/clean/clean_plan.h"
#include "core/clean/sorting.h"
#include "core/clean/tuning.h"

namespace tonemap {

// Direction 0 is the columns, and 1 the rows.
TONEMAP_SHARED int line_count(const CleanPlane& plane, int direction) {
  return direction == 0 ? plane.input.width : plane.input.height;
}

TONEMAP_SHARED void measure_line(const CleanPlan& plan, const CleanPlane& plane, int direction, int line) {
  using tuning::kModeSamples;
  using tuning::kStripeSamples;
  if (line + plan.site_step >= line_count(plane, direction)) return;
  const int length = line_count(plane, 1 - direction);
  const int phase = static_cast<int>(plan.stripe_phase * static_cast<float>(length));
  std::array<float, kStripeSamples> steps{};
  with_code_reader(plane.input, [&](auto read) {
    TONEMAP_UNROLL
    for (int index = 0; index < kStripeSamples; ++index) {
      const int place = ((index * length) + phase) / kStripeSamples;
      steps[index] = direction == 0 ? read(line + plan.site_step, place) - read(line, place)
                                    : read(place, line + plan.site_step) - read(place, line);
    }
  });
  sort_small(steps);
  // The mode is the middle of the narrowest run of samples.
  float width = kInfiniteLight;
  float mode = 0;
  TONEMAP_UNROLL
  for (int first = 0; first + kModeSamples <= kStripeSamples; ++first) {
    const float own = steps[first + kModeSamples - 1] - steps[first];
    if (own >= width) continue;
    width = own;
    mode = steps[first] + (own / 2);
  }
  const float inverse_reach = 1 / (tuning::kModeReach * (width + 1));
  float sum = 0;
  float weights = 0;
  TONEMAP_UNROLL
  for (const float step : steps) {
    const float distance = (step - mode) * inverse_reach;
    const float weight = maximum(1 - (distance * distance), 0.0F);
    sum += weight * step;
    weights += weight;
  }
  StripeLine& kept = plane.lines[direction][line];
  const float step_codes = sum / weights;
  if (plan.stripe_share == 1) kept = {step_codes, width, 0, 0};
  kept.wander_codes = mix(kept.wander_codes, fabsf(step_codes - kept.step_codes), plan.stripe_share);
  kept.step_codes = mix(kept.step_codes, step_codes, plan.stripe_share);
  kept.spread_codes = mix(kept.spread_codes, width, plan.stripe_share);
}

// The lines whose second difference is sampled, for figures of the whole plane.
struct BendSamples {
  TONEMAP_SHARED BendSamples(const CleanPlan& plan, const CleanPlane& plane, int direction)
      : lines(plane.lines[direction]),
        site_step(plan.site_step),
        bends(maximum(line_count(plane, direction) - (2 * site_step), 0)),
        count(minimum(bends, +kNodes)) {}

  TONEMAP_SHARED int line(int index) const { return index * bends / count; }
  TONEMAP_SHARED float bend(int index) const {
    return lines[line(index) + site_step].step_codes - lines[line(index)].step_codes;
  }

  // The deviation of the lines' offsets, if they are independent.
  template <class Team>
  TONEMAP_SHARED float sigma_codes(Team& team, SortKeys& keys) const {
    return median_of_values(team, count, keys, [&](int index) { return fabsf(bend(index)); }) / kMedianBend;
  }

  static constexpr float kMedianBend = 0.6745F * 2.4495F;  // in those deviations

  const StripeLine* lines;
  int site_step;
  int bends;
  int count;
};

// How strong the stripes are, and over how many lines the profile can be trusted.
struct StripeScale {
  float sigma_codes;
  float window_lines;
  float slack_codes;  // a step that noise hides is no edge, even among faint stripes
  float trust;        // the share of their variance that is not an error of measuring
};

template <class Team>
TONEMAP_SHARED StripeScale find_stripe_scale(Team& team, const BendSamples& samples, float samplings, SortKeys& keys) {
  if (samples.count == 0) return {0, 1, 0, 0};
  const float sigma_codes = samples.sigma_codes(team, keys);
  const float spread = median_of_values(team, samples.count, keys, [&](int index) {
    const StripeLine& line = samples.lines[samples.line(index)];
    return maximum(line.spread_codes, tuning::kSpreadPerWander * line.wander_codes);
  });
  // Texture makes each step uncertain, and those errors add up along the profile.
  const float error = tuning::kErrorPerSpread * spread / maximum(sigma_codes, 1e-3F);
  return {sigma_codes,
          clamped(tuning::kWindowLinesPerClarity * cbrtf(samplings) * sigma_codes / maximum(spread, 1e-3F), 1.0F,
                  +tuning::kMostWindowLines),
          tuning::kSlackPerSpread * spread, maximum(1 - (error * error / samplings), 0.0F)};
}

// Fits a straight line to the profile around a line, up to the nearest edges of the scene.
TONEMAP_SHARED float offset_of_line(const StripeLine* lines, int count, int site_step, int line,
                                    const StripeScale& scale) {
  constexpr float kWindowSigmas = 2.5F;
  float weights = 1;
  float places = 0;
  float squares = 0;
  float heights = 0;
  float products = 0;
  int taken = 0;
  for (int side = -1; side <= 1; side += 2) {
    float height = 0;
    for (int reach = 1;; ++reach, ++taken) {
      const auto place = static_cast<float>(side * reach);
      const float share = place / (kWindowSigmas * scale.window_lines);
      const int from = line + ((side > 0 ? reach - 1 : -reach) * site_step);
      if (fabsf(share) >= 1 || from < 0 || from + site_step >= count) break;
      // An edge of the scene that covers about half of a line wins the mode in some frames only. It is recognised by a
      // step that varies from frame to frame.
      const float wander_codes = maximum(lines[from].wander_codes - lines[from].spread_codes, 0.0F);
      if (fabsf(lines[from].step_codes) + (2 * wander_codes) >
          (tuning::kEdgeSigmas * scale.sigma_codes) + scale.slack_codes) {
        break;
      }
      height += static_cast<float>(side) * lines[from].step_codes;
      const float weight = (1 - (share * share)) * (1 - (share * share));
      weights += weight;
      places += weight * place;
      squares += weight * place * place;
      heights += weight * height;
      products += weight * place * height;
    }
  }
  if (taken < 2) return 0;
  const float trend = ((squares * heights) - (places * products)) / ((weights * squares) - (places * places));
  const float most = (tuning::kMostStripeSigmas * scale.sigma_codes) + (scale.slack_codes / 2);
  return scale.trust * clamped(-trend, -most, most);
}

// Finds the offsets of up to kNodes lines from `first`.
template <class Team>
TONEMAP_SHARED void find_offsets(Team& team, const CleanPlan& plan, const CleanPlane& plane, int direction, int first,
                                 SortKeys& keys) {
  StripeLine* lines = plane.lines[direction];
  const int count = line_count(plane, direction);
  // The error of measuring stops falling once every place along a line has been sampled, as a still scene then repeats
  // its texture.
  const float samplings =
      minimum(1 / plan.stripe_share, static_cast<float>(line_count(plane, 1 - direction)) / tuning::kStripeSamples);
  const StripeScale scale = find_stripe_scale(team, {plan, plane, direction}, samplings, keys);
  team.start(minimum(count - first, +kNodes), [&](int index) {
    lines[first + index].offset_codes = offset_of_line(lines, count, plan.site_step, first + index, scale);
    if (first + index > 0) return;
    plane.stripe_uses[direction].dither_codes =
        ramp(scale.trust * scale.sigma_codes, tuning::kLeastDitheredSigma, tuning::kFullyDitheredSigma);
  });
}

struct StripeScratch {
  SortKeys keys;
  std::array<int, kNodes> benefits;
};

// Tries the correction on one sample of each line, from the darkest to the brightest, and spares those levels at which
// it would do harm.
template <class Team>
TONEMAP_SHARED void find_stripe_use(Team& team, const CleanPlan& plan, const CleanPlane& plane, int direction,
                                    StripeScratch& scratch) {
  constexpr unsigned kBenefitBits = 12;
  constexpr int kNoBenefit = 1 << (kBenefitBits - 1);
  constexpr float kUnitsPerBend = 256;
  constexpr int kPlaceStride = 633;  // about kNodes over the golden ratio, which scatters the places evenly
  const BendSamples samples(plan, plane, direction);
  const float sigma_codes = samples.count == 0 ? 0 : samples.sigma_codes(team, scratch.keys);
  const float units_per_code = kUnitsPerBend / maximum(BendSamples::kMedianBend * sigma_codes, 1e-3F);
  team.sort(samples.count, scratch.keys, [&](int index) {
    const int place = index * kPlaceStride % kNodes * line_count(plane, 1 - direction) / kNodes;
    const auto code = [&](int steps) {
      const int line = samples.line(index) + (steps * plan.site_step);
      return direction == 0 ? read_code(plane.input, line, place) : read_code(plane.input, place, line);
    };
    const float bend = code(0) + code(2) - (2 * code(1));
    const float expected = samples.bend(index);
    const float benefit =
        (fabsf(bend) - fabsf(bend - expected) + (tuning::kBenefitOfDoubt * fabsf(expected))) * units_per_code;
    return (nearest(code(1)) << kBenefitBits) | nearest(clamped(benefit + kNoBenefit, 0.0F, (2.0F * kNoBenefit) - 1));
  });
  team.scan(
      samples.count, scratch.benefits.data(),
      [&](int rank) { return static_cast<int>(scratch.keys[rank] % (1U << kBenefitBits)) - kNoBenefit; },
      std::plus<>{});
  const auto harm_up_to = [&](int rank) { return static_cast<float>(-scratch.benefits[rank]); };
  const float harm = team.largest(samples.count, harm_up_to);
  const float least_code = team.largest(samples.count, [&](int rank) {
    const bool is_spared = harm >= tuning::kLeastHarmedSamples * kUnitsPerBend &&
                           harm_up_to(rank) >= harm - (tuning::kLeastHelpedSamples * kUnitsPerBend);
    if (!is_spared) return 0.0F;
    return rank + 1 == samples.count ? kInfiniteLight : static_cast<float>(scratch.keys[rank + 1] >> kBenefitBits);
  });
  team.start(1, [&](int) { plane.stripe_uses[direction].least_code = least_code; });
}

}  // namespace tonemap
