#include "aggregate/calls/times.h"

#include <fmt/core.h>

#include "aggregate/calls/under.h"

namespace nestprof::aggregate::calls {
namespace {

std::string name_of(Kind kind) {
  if (kind == Kind::kLoop) return "loop";
  return kind == Kind::kInlined ? "inlined" : "function";
}

std::string place_of(const Site& site) {
  if (!site.line) return "";
  return fmt::format("{}:{}", std::filesystem::path(site.file).filename().string(), *site.line);
}

}  // namespace

std::vector<NodeTimes> measure(CallTree& tree, const Run& run) {
  Below below(tree, run.under);
  std::vector<NodeTimes> times;
  tree.place(run, [&](std::span<const PlacedSample> samples) {
    times.resize(tree.nodes().size());
    std::map<NodeId, Duration, std::greater<>> inclusive;  // children before their parents
    for (const PlacedSample& sample : samples) {
      for (const Place& place : sample.places) {
        if (!below.holds(place.node)) continue;
        const Duration time = place.of(sample.time);
        times[place.node].own += time;
        inclusive[place.node] += time;
      }
    }
    for (const auto& [node, time] : inclusive) {
      times[node].inclusive.add(time);
      if (node != CallTree::kRoot) inclusive[tree.nodes()[node].parent] += time;
    }
  });
  times.resize(tree.nodes().size());
  return times;
}

std::vector<Field<Item>> common_fields(const std::string& site_definition) {
  using enum Unit;
  using enum Shown;
  return {
      {{"id", "Id", "", kNone, kData, "The row's number, the same in all runs of one report."},
       [](const Item& i) { return cell(i.id); }},
      {{"parent_id", "Parent", "", kNone, kData, "The id of the row above it in the tree."},
       [](const Item& i) { return cell(i.parent); }},
      {{"depth", "Depth", "", kNone, kData, "0 for a root of the tree, and so on."},
       [](const Item& i) { return cell(i.depth); }},
      {{"name", "Name", "", kNone, kAlways, "A function, or a loop of the source."},
       [](const Item& i) { return cell(i.step.name); }},
      {{"place", "Line", "", kNone, kLabelIfRoom, site_definition},
       [](const Item& i) { return cell(place_of(i.step.site)); }},
      {{"kind", "Kind", "", kNone, kIfRoom, "One of function, inlined and loop."},
       [](const Item& i) { return cell(name_of(i.step.kind)); }},
      {{"module", "Module", "", kNone, kIfRoom, "The program or library that holds the code."},
       [](const Item& i) { return cell(i.step.module); }},
      {{"file", "File", "", kNone, kData, "The source file of `line`."},
       [](const Item& i) { return cell(i.step.site.file); }},
      {{"line", "Line", "", kNone, kData, site_definition},
       [](const Item& i) { return cell(i.step.site.line); }},
      {{"inclusive_coverage", "Inclusive Coverage {run} (%)", "Incl {run} (%)", kPercent, kAlways,
        "The inclusive time, in percent of all CPU time."},
       [](const Item& i) { return cell(i.coverage); }},
      {{"inclusive_time", "Inclusive Time {run} (s)", "Incl {run} (s)", kSeconds, kAlways,
        "The time on this call path, with all that was called from there, summed over threads."},
       [](const Item& i) { return cell(i.inclusive.sum); }},
  };
}

}  // namespace nestprof::aggregate::calls
