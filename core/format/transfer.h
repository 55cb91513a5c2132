// The transfer functions, and all that differs between them.
#pragma once

#include <cstdint>

namespace tonemap {

inline constexpr int kLeastHdrBits = 10;
inline constexpr double kDisplayGamma = 2.4;
inline constexpr double kPqPeakNits = 10000;
inline constexpr double kHlgPeakNits = 1000;
inline constexpr double kHlgSystemGamma = 1.2;  // of a display with that peak

enum class Transfer : std::uint8_t {
  kGamma,  // a pure power law; 2.4 is the EOTF of BT.1886
  kSrgb,
  kPq,
  kHlg,
  kLinear,
  kCounts,
  kCameraLog,
};

// What a signal stands for.
enum class Signal : std::uint8_t {
  kSdrPicture,  // a finished picture, with white at 1
  kHdrPicture,  // a finished picture, with light in nits
  kLinear,      // light, with 1 at reference white; floats may exceed it
  kSceneLight,  // a camera's recording of a scene, exposed on purpose, with 1 at reference white
  kCounts,      // a sensor's raw readings, with any offset
};

struct Colorimetry;

struct TransferFunction {
  Transfer transfer;
  const char* name;
  Signal signal;
  // The EOTF, or for HLG the inverse OETF. A family of curves finds its member in `colorimetry`.
  double (*to_light)(double signal, const Colorimetry& colorimetry);
  double peak_nits = 0;               // the display light of a result of 1; 0 if that is reference white
  double system_gamma = 1;            // the exponent of an OOTF that acts on luminance
  bool has_codes_above_white = true;  // limited range may use the codes above a signal of 1

  bool is_hdr() const { return signal == Signal::kHdrPicture || signal == Signal::kSceneLight; }
  bool is_for_sdr_display() const { return signal == Signal::kSdrPicture; }
};

const TransferFunction& transfer_function(Transfer transfer);

}  // namespace tonemap
