// The formulas are from each maker's white paper or data sheet, which the comments name.
#include "core/format/camera_log.h"

#include <array>
#include <cmath>

namespace tonemap {
namespace {

// Sony's S-Log2 and Canon's curves count light in shares of a white that reflects this much.
constexpr double kWhiteCardReflectance = 0.9;

// The inverse of signal = gain * log10(slope * light + offset) + lift.
double from_log10(double signal, double gain, double slope, double offset, double lift) {
  return (std::pow(10, (signal - lift) / gain) - offset) / slope;
}

// Apple Log Profile White Paper, 2023. Apple Log 2 has the same curve.
double apple_log(double signal) {
  constexpr double kBlack = -0.05641088;
  constexpr double kToeGain = 47.28711236;
  constexpr double kToeEnd = kToeGain * (0.01 - kBlack) * (0.01 - kBlack);
  if (signal < kToeEnd) return std::sqrt(std::fmax(signal, 0) / kToeGain) + kBlack;
  return std::exp2((signal - 0.69336945) / 0.08550479) - 0.00964052;
}

// S-Log2 Technical Paper, 2012.
double s_log2(double signal) {
  constexpr double kBlack = 0.030001222851889303;
  const double video = ((signal * 1023) - 64) / 876;
  const double light = video >= kBlack ? from_log10(video, 0.432699, 1, 0.037584, 0.646596) : (video - kBlack) / 5;
  return light * kWhiteCardReflectance * 219 / 155;
}

// Technical Summary for S-Gamut3.Cine/S-Log3 and S-Gamut3/S-Log3.
double s_log3(double signal) {
  constexpr double kToeEndCode = 171.2102946929;
  const double code = signal * 1023;
  if (code < kToeEndCode) return (code - 95) * 0.01125 / (kToeEndCode - 95);
  return from_log10(code, 261.5, 1 / 0.19, 0.01 / 0.19, 420);
}

// ALEXA Log C Curve: Usage in VFX, at an exposure index of 800.
double log_c3(double signal) {
  constexpr double kToeSlope = 5.367655;
  constexpr double kBlack = 0.092809;
  if (signal <= (kToeSlope * 0.010591) + kBlack) return (signal - kBlack) / kToeSlope;
  return from_log10(signal, 0.247190, 5.555556, 0.052272, 0.385537);
}

// ARRI LogC4 Specification, 2022.
double log_c4(double signal) {
  constexpr double kBlack = 95.0 / 1023;
  return (std::exp2((14 * (signal - kBlack) / (1 - kBlack)) + 6) - 64) * 117.45 / ((1 << 18) - 16);
}

// V-Log/V-Gamut Reference Manual, 2014.
double v_log(double signal) {
  return signal < 0.181 ? (signal - 0.125) / 5.6 : from_log10(signal, 0.241514, 1, 0.00873, 0.598206);
}

// Canon Log Gamma Curves, 2018.
double canon_log2(double signal) {
  return kWhiteCardReflectance * from_log10(signal, 0.24136077, 87.09937546, 1, 0.092864125);
}

double canon_log3(double signal) {
  if (signal <= 0.15277891) return kWhiteCardReflectance * (signal - 0.12512219) / 1.9754798;
  return kWhiteCardReflectance * from_log10(signal, 0.36726845, 14.98325, 1, 0.12240537);
}

// White Paper on D-Log and D-Gamut, 2017.
double d_log(double signal) {
  return signal <= 0.14 ? (signal - 0.0929) / 6.025 : from_log10(signal, 0.256663, 0.9892, 0.0108, 0.584555);
}

// N-Log Specification Document, 2018.
double n_log(double signal) {
  const double code = signal * 1023;
  return code < 452 ? std::pow(code / 650, 3) - 0.0075 : std::exp((code - 619) / 150);
}

// F-Log Data Sheet.
double f_log(double signal) {
  return signal < 0.100537775223865 ? (signal - 0.092864) / 8.735631
                                    : from_log10(signal, 0.344676, 0.555556, 0.009468, 0.790453);
}

// F-Log2 Data Sheet.
double f_log2(double signal) {
  return signal < 0.100686685370811 ? (signal - 0.092864) / 8.799461
                                    : from_log10(signal, 0.245281, 5.555556, 0.064829, 0.384316);
}

// White Paper on REDWideGamutRGB and Log3G10, 2017.
double log_3g10(double signal) { return from_log10(signal, 0.224282, 155.975327, 1, 0) - 0.01; }

constexpr Primaries kAppleWideGamut{{0.725, 0.301}, {0.221, 0.814}, {0.068, -0.076}, kD65};
constexpr Primaries kSGamut{{0.73, 0.28}, {0.14, 0.855}, {0.1, -0.05}, kD65};
constexpr Primaries kSGamut3Cine{{0.766, 0.275}, {0.225, 0.8}, {0.089, -0.087}, kD65};
constexpr Primaries kArriWideGamut3{{0.684, 0.313}, {0.221, 0.848}, {0.0861, -0.102}, kD65};
constexpr Primaries kArriWideGamut4{{0.7347, 0.2653}, {0.1424, 0.8576}, {0.0991, -0.0308}, kD65};
constexpr Primaries kVGamut{{0.73, 0.28}, {0.165, 0.84}, {0.1, -0.03}, kD65};
constexpr Primaries kCinemaGamut{{0.74, 0.27}, {0.17, 1.14}, {0.08, -0.1}, kD65};
constexpr Primaries kDGamut{{0.71, 0.31}, {0.21, 0.88}, {0.09, -0.08}, kD65};
constexpr Primaries kRedWideGamut{{0.780308, 0.304253}, {0.121595, 1.493994}, {0.095612, -0.084589}, kD65};

// A row's place is its value in the property camera-log, so new rows go last.
constexpr auto kCameraLogs = std::to_array<CameraLog>({
    {"apple-log", "Apple Log, in BT.2020", apple_log, kRec2020},
    {"apple-log2", "Apple Log 2, in Apple Wide Gamut", apple_log, kAppleWideGamut},
    {"slog2", "Sony S-Log2, in S-Gamut", s_log2, kSGamut},
    {"slog3", "Sony S-Log3, in S-Gamut3", s_log3, kSGamut},
    {"slog3-cine", "Sony S-Log3, in S-Gamut3.Cine", s_log3, kSGamut3Cine},
    {"logc3", "ARRI LogC3 at EI 800, in Wide Gamut 3", log_c3, kArriWideGamut3},
    {"logc4", "ARRI LogC4, in Wide Gamut 4", log_c4, kArriWideGamut4},
    {"vlog", "Panasonic V-Log, in V-Gamut", v_log, kVGamut},
    {"clog2", "Canon Log 2, in Cinema Gamut", canon_log2, kCinemaGamut},
    {"clog3", "Canon Log 3, in Cinema Gamut", canon_log3, kCinemaGamut},
    {"dlog", "DJI D-Log, in D-Gamut", d_log, kDGamut},
    {"nlog", "Nikon N-Log, in BT.2020", n_log, kRec2020},
    {"flog", "Fujifilm F-Log, in F-Gamut", f_log, kRec2020},
    {"flog2", "Fujifilm F-Log2, in F-Gamut", f_log2, kRec2020},
    {"log3g10", "RED Log3G10, in REDWideGamutRGB", log_3g10, kRedWideGamut},
});

}  // namespace

std::span<const CameraLog> camera_logs() { return kCameraLogs; }

}  // namespace tonemap
