#include "aggregate/tables/topic.h"

#include <fmt/core.h>

#include "aggregate/calls/bottom_up.h"
#include "aggregate/calls/top_down.h"

namespace nestprof::aggregate {
namespace {

std::vector<std::string> notices(const Analysis& /*analysis*/, const Measured& measured) {
  if (measured.run.under.empty()) return {};
  return {fmt::format(
      "Only the samples in and below {} count, and coverages are shares of their time. What comes "
      "from events is not narrowed: the OpenMP constructs, the GPU and data tables, the counters, "
      "and their findings.",
      measured.run.under)};
}

}  // namespace

const Topic& calls_topic() {
  static const Topic topic{
      .tables = {{"calls", calls::calls_table}, {"callers", calls::callers_table}},
      .notices = notices};
  return topic;
}

}  // namespace nestprof::aggregate
