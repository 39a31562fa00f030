#include "aggregate/advice/gain.h"

#include <gtest/gtest.h>

namespace nestprof::aggregate::advice {
namespace {

using namespace std::chrono_literals;

Thread living(Duration lifetime, int phase = 0) {
  return {.lifetime = lifetime, .load = {.phase = phase}};
}

// If each thread spends a second in the code.
Duration bound_for(const std::vector<Thread>& threads) {
  WallTime wall(threads);
  for (const Thread& thread : threads) wall.add(thread, 1s);
  return wall.bound();
}

TEST(WallTime, ThreadsSideBySideSaveTheirTimeOnce) {
  EXPECT_EQ(bound_for({living(10s), living(9s), living(9s)}), 1s);
}

TEST(WallTime, StepsInTurnAddUp) { EXPECT_EQ(bound_for({living(10s, 0), living(10s, 1)}), 2s); }

TEST(WallTime, ShortLivedThreadsMayHaveRunInTurn) {
  EXPECT_EQ(bound_for({living(10s), living(2s), living(2s)}), 3s);
}

TEST(WallTime, NoMoreCanBeSavedThanTheStepTook) {
  EXPECT_EQ(bound_for({living(3s), living(1s), living(1s), living(1s), living(1s)}), 3s);
}

}  // namespace
}  // namespace nestprof::aggregate::advice
