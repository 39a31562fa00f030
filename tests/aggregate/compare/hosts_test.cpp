#include "aggregate/compare/hosts.h"

#include <gmock/gmock.h>

namespace nestprof::aggregate::compare {
namespace {

Build two_hosts(double first, double second) {
  return {.step = 0.005, .rank_work = {{0, "n1", first}, {1, "n2", second}}};
}

TEST(SlowHost, IsNamedIfTheOthersKeptTheirSpeed) {
  EXPECT_THAT(slow_host(two_hosts(10, 10), two_hosts(10, 13), 5),
              testing::Optional(testing::HasSubstr("n2: the work of its ranks changed by +30%")));
}

TEST(SlowHost, IsNoneIfAllSlowedOrOneAlwaysHadMoreToDo) {
  EXPECT_FALSE(slow_host(two_hosts(10, 10), two_hosts(12, 13), 5));
  EXPECT_FALSE(slow_host(two_hosts(10, 13), two_hosts(10, 13), 5));
}

}  // namespace
}  // namespace nestprof::aggregate::compare
