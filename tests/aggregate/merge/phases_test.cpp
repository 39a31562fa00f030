#include "aggregate/merge/phases.h"

#include <gmock/gmock.h>

namespace nestprof::aggregate {
namespace {

using std::chrono::milliseconds;
using testing::ElementsAre;

ProcessSpan span(std::string step, int begin, int end, int cpu_time) {
  return {std::move(step), Timestamp(milliseconds(begin)), Timestamp(milliseconds(end)),
          milliseconds(cpu_time)};
}

TEST(Phases, StepsInTurnAreApartEvenIfTheirEndsTouch) {
  EXPECT_THAT(assign_phases({span("7.0", 0, 1010, 1000), span("7.1", 1000, 2000, 1000)}),
              ElementsAre(0, 1));
}

TEST(Phases, StepsSideBySideAreOne) {
  EXPECT_THAT(assign_phases({span("7.0", 0, 1000, 900), span("7.1", 100, 600, 500)}),
              ElementsAre(0, 0));
}

TEST(Phases, AScriptsWaitingShellTiesNoStepsTogether) {
  EXPECT_THAT(assign_phases(
                  {span("", 0, 2000, 30), span("7.0", 0, 1000, 900), span("7.1", 1000, 2000, 900)}),
              ElementsAre(0, 0, 1));
}

TEST(Phases, TheLocalRanksOfEachMpirunGoWithItsRemoteOnes) {
  EXPECT_THAT(
      assign_phases({span("", 0, 1000, 900), span("7.0", 20, 1000, 900), span("", 1000, 2000, 900),
                     span("7.1", 1020, 2000, 900), span("", 2000, 2500, 500)}),
      ElementsAre(0, 0, 1, 1, 2));
}

}  // namespace
}  // namespace nestprof::aggregate
