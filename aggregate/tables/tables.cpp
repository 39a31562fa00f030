#include "aggregate/tables/tables.h"

#include <algorithm>
#include <utility>

#include "aggregate/calls/state.h"
#include "aggregate/calls/top_down.h"
#include "aggregate/imported/lead.h"
#include "aggregate/imported/recorded.h"
#include "aggregate/listing/listing.h"
#include "aggregate/tables/findings.h"
#include "aggregate/tables/functions.h"
#include "aggregate/tables/hotspots.h"
#include "aggregate/tables/lead.h"
#include "aggregate/tables/loops.h"
#include "aggregate/tables/notices.h"
#include "aggregate/tables/setting.h"
#include "aggregate/tables/summary.h"
#include "aggregate/tables/threads.h"
#include "db/error.h"

namespace nestprof::aggregate {
namespace {

using Maker = TableMaker;

constexpr Maker kMakers[] = {
    {"summary", summary_table},
    {"loops", loops_table},
    {"hotspots", hotspots_table},
    {"threads", threads_table},
    {"loop-threads", loop_threads_table},
    {"categories", categories_table},
    {"hosts", hosts_table},
    {"libraries", libraries_table},
    {"environment", environment_table},
    {"notices", notices_table},
    {"findings", findings_table},
};

std::vector<Maker> makers() {
  std::vector<Maker> all(std::begin(kMakers), std::end(kMakers));
  for (const Topic* topic : topics())
    all.insert(all.end(), topic->tables.begin(), topic->tables.end());
  return all;
}

constexpr std::size_t kSummaryLoops = 5;
constexpr std::size_t kOverviewLoops = 10;
constexpr std::size_t kOverviewFunctions = 6;
constexpr std::size_t kOverviewFindings = 3;
constexpr std::size_t kOverviewThreads = 9;
constexpr std::size_t kOverviewStacks = 6;

Maker maker_of(std::string_view name) {
  std::string names;
  for (const Maker& maker : makers()) {
    if (maker.name == name) return maker;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", maker.name);
  }
  throw Error("there is no table called '{}'. The tables are: {}.", name, names);
}

void add_unless_empty(Document& document, Table table) {
  if (!table.rows.empty()) document.tables.push_back(std::move(table));
}

Document as_recorded(const Analysis& analysis, Document document) {
  for (Table& table : std::exchange(document.tables, {})) {
    const bool had_rows = !table.rows.empty();
    table = imported::as_recorded(analysis, std::move(table));
    if (!had_rows || !table.rows.empty()) document.tables.push_back(std::move(table));
  }
  return document;
}

// Where the threads stood matters when a run did not reach its end.
void add_state(const Analysis& analysis, Document& document) {
  if (analysis.runs.empty()) return;
  const Run& run = analysis.runs.back().run;
  if (run.incomplete.empty() && run.basis != Basis::kCounts) return;
  Table table = calls::grouped_state_table(analysis);
  std::erase_if(table.rows, [&](const Row& row) { return row.run != run.number; });
  if (table.rows.size() > kOverviewStacks) {
    table.notes.push_back(
        fmt::format("--table state has {} more.", table.rows.size() - kOverviewStacks));
    table.rows.resize(kOverviewStacks);
  }
  add_unless_empty(document, std::move(table));
}

Document with_lead(const Analysis& analysis) {
  std::string title = analysis.profile.path().filename();
  if (!analysis.runs.empty() && !analysis.runs.back().run.command.empty()) {
    title = "Profile of " + analysis.runs.back().run.command;
  }
  return {.title = title, .lead = lead(analysis), .notices = notice_lines(analysis)};
}

std::vector<Run> runs_with_keys(const db::Profile& profile,
                                const std::vector<std::string>& run_keys) {
  std::vector<Run> runs;
  const std::vector<std::string> keys = profile.run_keys();
  for (std::size_t number = 0; number < keys.size(); ++number) {
    if (std::ranges::find(run_keys, keys[number]) == run_keys.end()) continue;
    runs.push_back(std::move(select_runs(profile, {.run = static_cast<int>(number)}).front()));
  }
  return runs;
}

}  // namespace

void narrow_to_loop(Analysis& analysis, const Selection& selection) {
  analysis.with_code = selection.with_code;
  if (!selection.loop) return;
  const auto found = analysis.code.scopes.find(db::ScopeId{*selection.loop});
  const bool ran = found != analysis.code.scopes.end() &&
                   std::ranges::any_of(analysis.runs, [&](const Measured& measured) {
                     return measured.scopes.contains(found->second.function);
                   });
  if (!ran) {
    throw Error("{} has no loop {} in what was selected. `--table loops` shows each loop's id.",
                analysis.profile.path().string(), *selection.loop);
  }
  analysis.root = found->first;
}

std::vector<std::string> table_names() {
  std::vector<std::string> names;
  for (const Maker& maker : makers()) names.emplace_back(maker.name);
  return names;
}

Document table_document(const db::Profile& profile, std::string_view name,
                        const Selection& selection) {
  const Maker maker = maker_of(name);
  Analysis analysis(profile, select_runs(profile, selection), maker.make == loop_threads_table);
  narrow_to_loop(analysis, selection);
  Document document;
  const bool is_grouped = maker.make == calls::state_table && selection.for_reading;
  document.tables.push_back(imported::as_recorded(
      analysis, is_grouped ? calls::grouped_state_table(analysis) : maker.make(analysis)));
  if (maker.make != notices_table) document.notices = notice_lines(analysis);
  return document;
}

Document loop_document(const db::Profile& profile, const Selection& selection) {
  Analysis analysis(profile, select_runs(profile, selection), true);
  narrow_to_loop(analysis, selection);
  Document document = loop_report(analysis);
  document.notices = notice_lines(analysis);
  return as_recorded(analysis, std::move(document));
}

Document overview(const db::Profile& profile, const Selection& selection) {
  const Analysis analysis(profile, select_runs(profile, selection));
  Document document = with_lead(analysis);
  if (analysis.runs.empty()) return document;
  add_unless_empty(document, hottest_loops_table(analysis, kOverviewLoops));
  add_unless_empty(document, hottest_functions_table(analysis, kOverviewFunctions));
  for (const Topic* topic : topics()) {
    if (topic->add_to_overview != nullptr) topic->add_to_overview(analysis, document);
  }
  std::ranges::move(finding_lines(analysis, kOverviewFindings), std::back_inserter(document.lead));
  add_unless_empty(document, categories_table(analysis));
  Table threads = folded_threads_table(analysis.runs.back(), kOverviewThreads);
  if (analysis.runs.size() > 1) {
    threads.title += fmt::format(" of run_{}", analysis.runs.back().run.number);
  }
  if (!analysis.runs.back().run.is_imported()) add_unless_empty(document, std::move(threads));
  add_state(analysis, document);
  return as_recorded(analysis, std::move(document));
}

Document full_report(const db::Profile& profile, const Selection& selection) {
  Analysis analysis(profile, select_runs(profile, selection));
  narrow_to_loop(analysis, selection);
  Document document = with_lead(analysis);
  document.tables.push_back(loops_table(analysis));
  const auto has_no_cpu = [](const Measured& m) { return m.run.basis == Basis::kEvents; };
  if (std::ranges::all_of(analysis.runs, has_no_cpu)) document.tables.clear();
  add_unless_empty(document, findings_table(analysis));
  for (const Topic* topic : topics()) {
    if (!topic->in_full_report) continue;
    for (const Maker& maker : topic->tables) add_unless_empty(document, maker.make(analysis));
  }
  add_unless_empty(document, calls::main_calls_table(analysis));
  add_state(analysis, document);
  // Not loop-threads, which has a row for each loop on each thread.
  for (const auto make : {hotspots_table, categories_table, summary_table, threads_table,
                          hosts_table, libraries_table, environment_table}) {
    add_unless_empty(document, make(analysis));
  }
  return as_recorded(analysis, std::move(document));
}

Document run_summary(const db::Profile& profile, const std::vector<std::string>& run_keys) {
  const Analysis analysis(profile, runs_with_keys(profile, run_keys));
  Document document{.lead = {size_sentence(analysis)}, .notices = notice_lines(analysis)};
  add_unless_empty(document, hottest_loops_table(analysis, kSummaryLoops));
  if (document.tables.empty())
    add_unless_empty(document, hottest_functions_table(analysis, kOverviewFunctions));
  return document;
}

Document import_summary(const db::Profile& profile, const std::vector<std::string>& run_keys) {
  const Analysis analysis(profile, runs_with_keys(profile, run_keys));
  Document document{.notices = notice_lines(analysis)};
  for (const Measured& measured : analysis.runs) {
    document.lead.push_back(imported::origin_sentence(analysis, measured));
  }
  return document;
}

}  // namespace nestprof::aggregate
