#include "aggregate/calls/top_down.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/range/adaptor/reversed.hpp>

#include "aggregate/calls/times.h"

namespace nestprof::aggregate::calls {
namespace {

constexpr double kMainPercent = 0.5;

std::vector<Field<Item>> fields() {
  std::vector<Field<Item>> all =
      common_fields("The line of the call that leads to the row, or of the loop.");
  all.push_back({{"time", "Exclusive Time {run} (s)", "Excl {run} (s)", Unit::kSeconds,
                  Shown::kAlways, "The time that is in no row below, summed over threads."},
                 [](const Item& i) { return cell(i.own); }});
  all.push_back(
      {{"max_inclusive_time", "Max Inclusive Time Over Threads {run} (s)", "Max {run} (s)",
        Unit::kSeconds, Shown::kAlways, "The inclusive time of the thread with the most."},
       [](const Item& i) { return cell(i.inclusive.max); }});
  return all;
}

// Each node's children that have time, the largest first.
std::vector<std::vector<NodeId>> children_of(const CallTree& tree,
                                             const std::vector<NodeTimes>& times) {
  std::vector<std::vector<NodeId>> children(times.size());
  for (NodeId id = 1; id < times.size(); ++id) {
    if (times[id].inclusive.sum > Duration::zero()) children[tree.nodes()[id].parent].push_back(id);
  }
  for (std::vector<NodeId>& ids : children) {
    std::ranges::stable_sort(ids, std::greater(),
                             [&](NodeId id) { return times[id].inclusive.sum; });
  }
  return children;
}

void add_run(TableBuilder<Item>& table, CallTree& tree, const Run& run, double least_weight) {
  const std::vector<NodeTimes> times = measure(tree, run);
  const std::vector<std::vector<NodeId>> children = children_of(tree, times);
  struct Pending {
    NodeId id = 0;
    std::optional<std::size_t> parent_row;
    int depth = 0;
  };
  for (std::vector<Pending> stack{{CallTree::kRoot, std::nullopt, -1}}; !stack.empty();) {
    const auto [id, parent_row, depth] = stack.back();
    stack.pop_back();
    std::optional<std::size_t> row;
    if (id != CallTree::kRoot) {
      const Node& node = tree.nodes()[id];
      const auto& [own, inclusive] = times[id];
      const double weight = run.workload.weight(inclusive.sum, inclusive.max);
      if (weight < least_weight) continue;
      row = table.add({.run = run.number,
                       .identity = std::to_string(id),
                       .parent = parent_row,
                       .weight = weight,
                       .own_coverage = run.workload.coverage(own)},
                      {id, parent_row ? std::optional(node.parent) : std::nullopt, depth,
                       *node.step, own, inclusive, run.workload.coverage(inclusive.sum)});
    }
    for (const std::size_t child : boost::adaptors::reverse(children[id])) {
      stack.push_back({child, row, depth + 1});
    }
  }
}

Table table_of(const Analysis& analysis, double least_weight) {
  TableBuilder<Item> table({"calls", "Call tree", Layout::kTree}, fields());
  CallTree tree(analysis.profile.database());
  for (const Measured& measured : analysis.runs) add_run(table, tree, measured.run, least_weight);
  return table.finish();
}

}  // namespace

Table calls_table(const Analysis& analysis) { return table_of(analysis, 0); }

Table main_calls_table(const Analysis& analysis) {
  Table table = table_of(analysis, kMainPercent);
  table.notes.push_back(fmt::format(
      "Paths under {}% are left out. --table calls has them, and --table callers the tree from the "
      "bottom up.",
      kMainPercent));
  return table;
}

}  // namespace nestprof::aggregate::calls
