#include "core/format/transfer.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/format/camera_log.h"
#include "core/format/pq.h"

namespace tonemap {
namespace {

double power_to_light(double signal, const Colorimetry& colorimetry) { return std::pow(signal, colorimetry.gamma); }

// IEC 61966-2-1.
double srgb_to_light(double signal, const Colorimetry& /*colorimetry*/) {
  return signal <= 0.04045 ? signal / 12.92 : std::pow((signal + 0.055) / 1.055, 2.4);
}

// SMPTE ST 2084.
double pq_to_light(double signal, const Colorimetry& /*colorimetry*/) {
  const double root = std::pow(signal, 1 / kPqM2);
  return std::pow(std::max(root - kPqC1, 0.0) / (kPqC2 - (kPqC3 * root)), 1 / kPqM1);
}

// The inverse of BT.2100's HLG OETF.
double hlg_to_light(double signal, const Colorimetry& /*colorimetry*/) {
  constexpr double kA = 0.17883277;
  constexpr double kB = 0.28466892;
  constexpr double kC = 0.55991073;
  return signal <= 0.5 ? signal * signal / 3 : (std::exp((signal - kC) / kA) + kB) / 12;
}

double linear_to_light(double signal, const Colorimetry& /*colorimetry*/) { return signal; }

// Noise below black is no light.
double log_to_light(double signal, const Colorimetry& colorimetry) {
  return std::pow(std::max(colorimetry.camera_log->to_scene_light(signal), 0.0), kLogSystemGamma);
}

constexpr auto kTransferFunctions = std::to_array<TransferFunction>({
    {Transfer::kGamma, "gamma", Signal::kSdrPicture, power_to_light},
    {Transfer::kSrgb, "sRGB", Signal::kSdrPicture, srgb_to_light},
    {Transfer::kPq, "PQ", Signal::kHdrPicture, pq_to_light, kPqPeakNits, 1, false},
    {Transfer::kHlg, "HLG", Signal::kHdrPicture, hlg_to_light, kHlgPeakNits, kHlgSystemGamma},
    {Transfer::kLinear, "linear", Signal::kLinear, linear_to_light},
    {Transfer::kCounts, "sensor counts", Signal::kCounts, linear_to_light},
    {Transfer::kCameraLog, "camera log", Signal::kSceneLight, log_to_light, 0, 1, false},
});

static_assert(std::ranges::all_of(kTransferFunctions,
                                  [](const TransferFunction& row) {
                                    return &row == &kTransferFunctions.at(static_cast<std::size_t>(row.transfer));
                                  }),
              "the rows are in the order of the enumeration");

}  // namespace

const TransferFunction& transfer_function(Transfer transfer) {
  return kTransferFunctions.at(static_cast<std::size_t>(transfer));
}

}  // namespace tonemap
