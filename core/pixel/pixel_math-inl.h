// The per-pixel maths, for any number of lanes.
//
// F is float, a GPU thread's run of pixels or a CPU vector. There is no include guard because each CPU instruction
// set needs its own copy. The includer opens a namespace, defines TONEMAP_LANE_FUNCTION and provides the operations
// of core/pixel/lanes.h for its F. Every branch here is the same for all lanes.

// clang-format off: each builds on those before it
#include "core/pixel/color_math-inl.h"
#include "core/pixel/mosaic-inl.h"
#include "core/pixel/dolby-inl.h"
#include "core/pixel/decode-inl.h"
#include "core/pixel/tone-inl.h"
#include "core/pixel/gamut-inl.h"
#include "core/pixel/encode-inl.h"
#include "core/pixel/grading-inl.h"
#include "core/pixel/shade-inl.h"
#include "core/pixel/sharpen-inl.h"
// clang-format on
