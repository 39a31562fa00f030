#include "collector/interval_set.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>

namespace nestprof::collector {
namespace {

TEST(IntervalSet, AgreesWithMarkingEveryMoment) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    IntervalSet set;
    std::array<bool, 120> marked{};
    for (int i = 0; i < 12; ++i) {
      const auto start = random() % 100;
      const auto end = start + random() % 15;
      set.add(Duration(start), Duration(end));
      std::fill(marked.begin() + start, marked.begin() + end, true);
    }
    ASSERT_EQ(set.length().count(), std::count(marked.begin(), marked.end(), true));
    for (std::size_t at = 0; at < marked.size(); ++at)
      ASSERT_EQ(set.contains(Duration(at)), marked[at]);
  }
}

TEST(IntervalSet, NeverCountsTwiceWhatItHasForgotten) {
  IntervalSet set(2);
  for (const int start : {0, 20, 40, 0}) set.add(Duration(start), Duration(start + 10));
  EXPECT_EQ(set.length(), Duration(30));
}

}  // namespace
}  // namespace nestprof::collector
