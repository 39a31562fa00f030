#pragma once

#include <vector>

#include "aggregate/calls/tree.h"
#include "aggregate/tables/fields.h"
#include "aggregate/tables/measure.h"

// What the two trees share.
namespace nestprof::aggregate::calls {

struct NodeTimes {
  Duration own{};
  Extent inclusive;
};

// A run's selected time, beside CallTree::nodes().
std::vector<NodeTimes> measure(CallTree& tree, const Run& run);

// A row of either tree.
struct Item {
  std::size_t id = 0;
  std::optional<std::size_t> parent;
  int depth = 0;
  Step step;
  Duration own{};
  Extent inclusive;
  double coverage = 0;
};

// The columns from `id` to `inclusive_coverage`.
std::vector<Field<Item>> common_fields(const std::string& site_definition);

}  // namespace nestprof::aggregate::calls
