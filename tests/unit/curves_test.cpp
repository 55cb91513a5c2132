// The curves against figures from their publications, or worked out from them by hand.
#include "core/tone/curves.h"

#include <gtest/gtest.h>

#include "core/format/colorimetry.h"
#include "tests/reference/curves.h"

namespace tonemap {
namespace {

TEST(Curves, PqHasThePublishedSignals) {
  EXPECT_NEAR(nits_to_pq(100), 0.5081, 1e-4);
  EXPECT_NEAR(nits_to_pq(203), 0.5807, 1e-4);
  EXPECT_NEAR(nits_to_pq(1000), 0.7518, 1e-4);
  EXPECT_NEAR(pq_to_nits(1), 10000, 0.5);
}

TEST(Curves, Rec2020ToRec709IsTheMatrixOfBt2407) {
  const Matrix3 published{Vector3{1.6605, -0.5876, -0.0728}, {-0.1246, 1.1329, -0.0083}, {-0.0182, -0.1006, 1.1187}};
  const Matrix3 ours = convert_primaries(kRec2020, kRec709);
  for (int index = 0; index < 9; ++index) {
    EXPECT_NEAR(ours[index / 3][index % 3], published[index / 3][index % 3], 1e-4);
  }
}

// For the report's 1000-nit and 100-nit displays, rho is 13.26 and 5.70.
TEST(Curves, Bt2446aHasTheValuesOfMethodA) {
  const auto sdr_luma = [](float hdr_luma) {
    return std::pow(bt2446a(10 * std::pow(hdr_luma, 2.4F), 10, 100), 1 / 2.4);
  };
  EXPECT_NEAR(sdr_luma(0.1F), 0.1674, 1e-3);
  EXPECT_NEAR(sdr_luma(0.5F), 0.6710, 1e-3);
  EXPECT_NEAR(sdr_luma(1), 1, 1e-5);
}

TEST(Curves, HableHasTheValuesOfItsConstants) {
  EXPECT_NEAR(hable_response(11.2F), 0.7251, 1e-4);  // its linear white point
  EXPECT_NEAR(peak_curve(Method::kHable, 1, 11.2F, 203), 0.3043, 1e-4);
}

TEST(Curves, ReinhardIsEquation4) {
  EXPECT_FLOAT_EQ(reinhard(1, 2), 0.625F);
  EXPECT_FLOAT_EQ(reinhard(3, 1e9F), 0.75F);  // equation 3
  EXPECT_FLOAT_EQ(reinhard(0.4F, 1), 0.4F);
}

TEST(Curves, MobiusLeavesTheIdentitySmoothly) {
  EXPECT_EQ(mobius(0.25F, 10), 0.25F);
  EXPECT_NEAR(mobius(0.301F, 10), 0.301, 1e-5);
  EXPECT_NEAR(mobius(1, 10), 0.6631, 1e-4);
}

TEST(Curves, EachRisesFromBlackToWhiteAsInTheReference) {
  for (const auto& [method, nick, description] : kMethods) {
    if (method == Method::kAuto || method == Method::kAdaptive || method == Method::kEqualize ||
        method == Method::kNone || method == Method::kNatural) {
      continue;
    }
    for (const float peak : {1.0F, 1.01F, 4.93F, 49.3F}) {
      EXPECT_EQ(peak_curve(method, 0, peak, 203), 0) << nick;
      EXPECT_NEAR(peak_curve(method, peak, peak, 203), 1, 1e-5) << nick;
      for (int step = 1; step < 100; ++step) {
        const float level = peak * std::exp2(static_cast<float>(-step) / 8);
        EXPECT_NEAR(peak_curve(method, level, peak, 203) / reference::published_curve(nick, level, peak, 203), 1, 2e-4)
            << nick;
      }
    }
  }
}

}  // namespace
}  // namespace tonemap
