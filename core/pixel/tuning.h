// The constants of gamut mapping and of the other per-pixel maths. The range after a constant is where it still gives a
// reasonable picture. A code is an output value from 0 to 1 for a BT.1886 display, and a slope is in codes per stop.
#pragma once

namespace tonemap::tuning {

// `dehaze`.

// The veil that is taken off a colour is at most this share of it, or noise would turn to colour.
inline constexpr float kMostVeilShare = 0.65F;  // 0.4 to 0.8

// Local contrast.

// Larger differences are edges, and are not raised further.
inline constexpr float kDetailReachStops = 0.75F;  // 0.5 to 1

// Colour.

// The HDR look takes this share of a colour's lowest channel off all three, which enriches pale colours and leaves
// saturated ones alone.
inline constexpr float kVibrance = 0.165F;  // 0.1 to 0.2
// Without the look, colours start to roll off later: this scales the softness of the knee.
inline constexpr float kPlainKneeSoftness = 0.25F;  // 0.1 to 1
// How strongly the look turns a bright orange towards yellow, as the eye sees fire.
inline constexpr float kWarmth = 1.65F;  // 1 to 1.8
// Bright colours start to whiten where the curve reaches the luminance kWhiteningStart. They are white at the peak,
// limited to this range of stops above the start.
inline constexpr float kWhiteningStart = 0.4F;       // 0.3 to 0.6
inline constexpr float kLeastWhiteningStops = 4.7F;  // 4 to 5
inline constexpr float kMostWhiteningStops = 5;      // 4 to 7
// Whitening below that start, which keeps a dim blue from standing still as its light rises.
inline constexpr float kLeastWhitening = 0.11F;  // 0.05 to 0.15
// Red and blue whiten at this share of green's pace at first, so that fire does not turn pink.
inline constexpr float kRedWhiteningPace = 0.55F;   // 0.2 to 1
inline constexpr float kBlueWhiteningPace = 0.22F;  // 0.2 to 1
// Blue catches up this quickly as whitening grows, or a very bright red would turn orange.
inline constexpr float kBlueCatchUp = 1.15F;  // 1 to 1.6
// SDR: the share of the room above grey in which saturated colours roll off.
inline constexpr float kSdrShoulder = 0.25F;  // 0.1 to 0.5
// A colour's level is at least this share of its highest channel. Blue's luminance is 0.06.
inline constexpr float kLeastLuminance = 0.05F;  // 0.02 to 0.055

}  // namespace tonemap::tuning
