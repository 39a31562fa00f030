#include "aggregate/data/temporaries.h"

#include <algorithm>

#include "aggregate/data/directive.h"

namespace nestprof::aggregate::data {
namespace {

constexpr int kBoundBytes = 8;

bool has_name(const Mapped& variable) { return !variable.label.variable.empty(); }

bool is_named_array(const Mapped& variable) {
  const wire::DataClause& figures = variable.figures;
  return has_name(variable) && figures.bytes_requested.value > figures.calls.value * kLargestScalar;
}

bool is_temporary(const Mapped& variable) {
  const wire::DataClause& figures = variable.figures;
  return !has_name(variable) && variable.label.implicit.value_or(false) &&
         figures.bytes_requested.value >= 0 &&
         figures.bytes_requested.value <= figures.calls.value * kBoundBytes;
}

}  // namespace

void fold_temporaries(std::vector<Mapped>& variables) {
  auto owner = std::ranges::find_if(variables, is_named_array);
  if (owner == variables.end()) owner = std::ranges::find_if(variables, has_name);
  if (owner == variables.end()) return;
  for (const Mapped& variable : variables) {
    if (!is_temporary(variable)) continue;
    const wire::DataClause& figures = variable.figures;
    owner->figures.bytes_overhead.value +=
        figures.bytes_to_device.value + figures.bytes_to_host.value + figures.bytes_overhead.value;
    owner->figures.nanoseconds.value += figures.nanoseconds.value;
  }
  std::erase_if(variables, is_temporary);
}

}  // namespace nestprof::aggregate::data
