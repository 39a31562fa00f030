#include <gtest/gtest.h>

#include "tests/aggregate/compare/builds.h"

namespace nestprof::aggregate::compare {
namespace {

// By hand: each side's variance is 1% of its squared mean, so the ratio's standard error is
// 0.1 * sqrt(2/3). Student's table gives 2.776 for 4 degrees of freedom.
TEST(Estimate, IsStudentsIntervalForTheRatioOfTheMeans) {
  const Estimate estimate({{9, 10, 11}, {18, 20, 22}}, Noise::none());
  EXPECT_NEAR(estimate.change(), 100, 1e-9);
  EXPECT_NEAR(estimate.low(0.025), 59.4, 0.1);
  EXPECT_NEAR(estimate.high(0.025), 150.9, 0.1);
}

TEST(Estimate, TheIntervalHoldsTheTruthAsOftenAsItClaims) {
  std::mt19937 random(1);
  int missed = 0;
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<Sides> rows(20);
    for (Sides& row : rows) row = {noisy(1, 0.04, random), noisy(1.1, 0.04, random)};
    const Noise noise(rows);
    for (const Sides& row : rows) {
      const Estimate estimate(row, noise);
      if (estimate.low(0.025) > 10 || estimate.high(0.025) < 10) ++missed;
    }
  }
  EXPECT_NEAR(missed / 2000.0, 0.05, 0.025);
}

TEST(Estimate, WithOneRunASideMoreSamplesNarrowItButNotToNothing) {
  const auto reach = [](double step) {
    const Sides sides{{1}, {1}, step, step};
    return Estimate(sides, Noise({sides})).high(0.025);
  };
  EXPECT_GT(reach(0.01), 2 * reach(1e-6));
  EXPECT_GT(reach(1e-6), 100 * kAssumedSpread);
}

TEST(Estimate, NoisierRunsNeedMoreOfThem) {
  const auto needed = [](double spread) {
    const Series runs{1 - spread, 1, 1 + spread};
    return Estimate({runs, runs}, Noise::none()).runs_needed(5, 0.025);
  };
  EXPECT_EQ(needed(0.001), 2);
  EXPECT_NEAR(needed(0.1), 33, 1);  // 2 * (2 * 0.1 / ln 1.05)^2
}

}  // namespace
}  // namespace nestprof::aggregate::compare
