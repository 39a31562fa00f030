#include "aggregate/page/sections.h"

#include <fmt/core.h>

#include <algorithm>

#include "aggregate/calls/state.h"
#include "aggregate/calls/top_down.h"
#include "aggregate/imported/recorded.h"
#include "aggregate/page/cells.h"
#include "aggregate/tables/hotspots.h"
#include "aggregate/tables/setting.h"
#include "aggregate/tables/summary.h"
#include "aggregate/tables/threads.h"
#include "aggregate/tables/topic.h"

namespace nestprof::page {
namespace {

using namespace aggregate;

constexpr std::size_t kMostRows = 5'000;    // of a table, over all runs; `loops` has its own limit
constexpr std::size_t kFewestRows = 500;    // of a run, however many there are
constexpr double kLeastPathPercent = 0.05;  // narrower than a pixel of the flame graph

void add(std::vector<Table>& tables, Table table, const Analysis& analysis) {
  table = imported::as_recorded(analysis, std::move(table));
  if (table.rows.empty()) return;
  keep_heaviest(table, std::max(kFewestRows, kMostRows / analysis.runs.size()));
  tables.push_back(std::move(table));
}

// Of each topic, the first table is open, and so are those that are short.
Section topic_section(std::string name, std::string title,
                      std::initializer_list<const Topic*> sources, const Analysis& analysis) {
  constexpr std::size_t kShort = 12;
  Section section{std::move(name), std::move(title)};
  for (const Topic* topic : sources) {
    for (const TableMaker& maker : topic->tables) {
      Table table = maker.make(analysis);
      const bool is_open = &maker == &topic->tables.front() || table.rows.size() <= kShort;
      add(is_open ? section.tables : section.folded, std::move(table), analysis);
    }
  }
  return section;
}

Section loops_section(const Analysis& analysis, const Links& links, Table loops) {
  Section section{"loops", "Loops"};
  const Cells id(loops, "id");
  add_data_column(loops, kLinkKey, [&](const Row& row) { return Value{id.integer(row)}; });
  if (!loops.rows.empty()) section.tables.push_back(std::move(loops));
  Table hotspots = hotspots_table(analysis);
  links.add_to_source_loops(hotspots);
  add(section.folded, std::move(hotspots), analysis);
  return section;
}

Section calls_section(const Analysis& analysis, const Links& links) {
  Section section{"calls", "Calls", Plot::kFlameGraph};
  Table table = calls::calls_table(analysis);
  const std::size_t all = table.rows.size();
  keep_rows(table, [](const Row& row) { return row.weight >= kLeastPathPercent; });
  if (table.rows.size() < all) {
    table.notes.push_back(
        fmt::format("Paths under {}% are left out; --table calls has all.", kLeastPathPercent));
  }
  links.add_to_calls(table);
  add(section.folded, std::move(table), analysis);
  return section;
}

}  // namespace

std::vector<Section> sections_of(const Analysis& analysis, const Links& links, Table loops,
                                 bool has_activity) {
  Section threads{"threads", "Threads", Plot::kHeatMap};
  add(threads.folded, threads_table(analysis), analysis);
  add(threads.folded, calls::grouped_state_table(analysis), analysis);
  Section setting{"run", "Run"};
  for (const auto make :
       {summary_table, categories_table, hosts_table, libraries_table, environment_table}) {
    add(setting.folded, make(analysis), analysis);
  }

  std::vector<Section> sections;
  const auto keep = [&](Section section) {
    if (section.tables.size() + section.folded.size() > 0) sections.push_back(std::move(section));
  };
  keep(loops_section(analysis, links, std::move(loops)));
  keep(std::move(threads));
  keep(calls_section(analysis, links));
  if (has_activity) sections.push_back({"activity", "Activity", Plot::kActivity});
  keep(topic_section("openmp", "OpenMP", {&omp_topic()}, analysis));
  keep(topic_section("mpi", "MPI", {&mpi_topic()}, analysis));
  keep(topic_section("gpu", "GPU", {&gpu_use_topic(), &cuda_topic()}, analysis));
  keep(topic_section("data", "Data", {&data_topic()}, analysis));
  keep(topic_section("counters", "Counters", {&counters_topic()}, analysis));
  keep(topic_section("scaling", "Scaling", {&scaling_topic()}, analysis));
  keep(std::move(setting));
  return sections;
}

}  // namespace nestprof::page
