#include <fmt/format.h>

#include "aggregate/compare/changes.h"
#include "aggregate/compare/lanes.h"
#include "aggregate/compare/tracks.h"
#include "aggregate/tables/fields.h"
#include "aggregate/tables/topic.h"
#include "aggregate/tables/wording.h"

namespace nestprof::aggregate {
namespace {

using namespace compare;
using enum Unit;
using enum Shown;

struct Sizes {
  std::map<std::pair<int, std::int64_t>, Runs> groups;  // by numbers of threads and then of ranks
  std::vector<std::string> left_out;
};

// The sound runs of the build that ran last.
Sizes runs_by_size(const Analysis& analysis) {
  Sizes sizes;
  if (analysis.runs.size() < 2) return sizes;
  const db::Profile& profile = analysis.profile;
  const std::string programs = programs_key(profile, analysis.runs.back().run);
  for (const Measured& measured : analysis.runs) {
    const Run& run = measured.run;
    std::string fault = programs_key(profile, run) == programs
                            ? fault_of(profile, run)
                            : "is of another build than the last run";
    if (fault.empty() && workers_of(profile, run) == 0) fault = "does not record its threads";
    if (fault.empty()) {
      sizes.groups[{workers_of(profile, run), ranks_of(run)}].push_back(&measured);
    } else {
      sizes.left_out.push_back(fmt::format("run_{} {}. It is left out.", run.number, fault));
    }
  }
  return sizes;
}

struct Entry {
  const Item& item;
  const Build& build;
  std::optional<double> speedup;
  int least_workers = 1;
};

std::vector<Field<Entry>> fields() {
  using E = const Entry&;
  return {
      {{"what", "What", "", kNone, kLabel, "The run, or a loop, function or kernel."},
       [](E e) { return cell(e.item.label()); }},
      {{"kind", "Kind", "", kNone, kData, "One of run, loop, function and kernel."},
       [](E e) { return cell(name_of(e.item.kind)); }},
      {{"function", "Function", "", kNone, kIfRoom, "The function that it is written in."},
       [](E e) { return cell(e.item.function); }},
      {{"file", "File", "", kNone, kData, "The source file, as the debug information names it."},
       [](E e) { return cell(e.item.file); }},
      {{"line", "Line", "", kNone, kData, "Its first line."},
       [](E e) { return cell(e.item.line); }},
      {{"threads", "Threads", "", kNone, kData, "How many worked side by side, over all ranks."},
       [](E e) { return cell(e.build.workers); }},
      {{"runs", "Runs", "", kNone, kData, "How many runs had that size; `run` is the first."},
       [](E e) { return cell(e.build.runs.size()); }},
      {{"time", "Time {run} (s)", "", kSeconds, kAlways,
        "The time on the busiest thread, with the libraries called; the mean over those runs."},
       [](E e) { return cell(mean(e.item.time)); }},
      {{"speedup", "Speed-up {run}", "", kNone, kAlways,
        "The time with the fewest threads, over this time."},
       [](E e) { return cell(e.speedup); }},
      {{"efficiency", "Efficiency {run}", "Effic {run}", kNone, kAlways,
        "The speed-up over the growth in threads; 1 is perfect."},
       [](E e) {
         return e.speedup ? cell(*e.speedup * e.least_workers / e.build.workers) : Value{};
       }},
  };
}

Table scaling_table(const Analysis& analysis) {
  TableBuilder<Entry> builder({"scaling", "Scaling"}, fields());
  const auto [groups, left_out] = runs_by_size(analysis);
  if (groups.size() < 2) {
    Table empty = builder.finish();
    empty.notes = left_out;
    empty.notes.emplace_back(
        "This needs runs with different numbers of threads or ranks; add them with run --append.");
    return empty;
  }
  Inlining inlining;
  inlining.add(analysis.profile);
  std::vector<Build> builds;
  std::vector<std::string> sizes;
  for (const auto& [size, runs] : groups) {
    const bool is_stated = runs.front()->run.basis == Basis::kFigures;
    const Build& build = builds.emplace_back(
        read_build(analysis, runs, inlining, is_stated ? Footing::kTables : Footing::kStacks));
    sizes.push_back(fmt::format("run_{}: {}{} ({})", *build.runs.begin(),
                                count_text(size.first, "thread"),
                                is_stated ? "" : " in " + count_text(size.second, "rank"),
                                count_text(std::ssize(runs), "run")));
  }
  const std::vector<Track> tracks = hot_tracks(builds);
  for (std::size_t at = 0; at < builds.size(); ++at) {
    for (std::size_t track = 0; track < tracks.size(); ++track) {
      const Item* item = tracks[track].items[at];
      if (item == nullptr) continue;
      const Item* reference = tracks[track].items.front();
      Entry entry{*item, builds[at], {}, builds.front().workers};
      if (reference != nullptr && mean(reference->time) > 0 && mean(item->time) > 0) {
        entry.speedup = mean(reference->time) / mean(item->time);
      }
      builder.add({.run = *builds[at].runs.begin(),
                   .identity = std::to_string(track),
                   .weight = weight_of(tracks[track], builds)},
                  entry);
    }
  }
  Table table = builder.finish();
  table.notes = left_out;
  table.notes.push_back(
      fmt::format("{}. The figures assume one size of problem.", fmt::join(sizes, "; ")));
  return table;
}

void add_to_overview(const Analysis& analysis, Document& document) {
  if (runs_by_size(analysis).groups.size() < 2) return;
  document.lead.emplace_back(
      "The runs differ in threads or ranks: --table scaling gives each loop's speed-up.");
}

}  // namespace

const Topic& scaling_topic() {
  static const Topic topic{.tables = {{"scaling", scaling_table}},
                           .add_to_overview = add_to_overview};
  return topic;
}

}  // namespace nestprof::aggregate
