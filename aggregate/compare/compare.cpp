#include "aggregate/compare/compare.h"

#include "aggregate/compare/relation.h"
#include "aggregate/compare/verdict.h"
#include "aggregate/tables/wording.h"
#include "db/error.h"

namespace nestprof::aggregate::compare {
namespace {

std::vector<Run> chosen_runs(const Side& side, const Selection& selection) {
  std::vector<Run> runs = select_runs(side.profile, selection);
  std::set<int> numbers;
  for (const Run& run : runs) numbers.insert(run.number);
  const std::string file = side.profile.path();
  if (runs.empty()) throw Error("{} holds no run, so there is nothing to compare.", file);
  for (const int wanted : side.runs) {
    if (!numbers.contains(wanted)) {
      throw Error("{} has no run {}. Its runs are: {}.", file, wanted, ranges_text(numbers));
    }
  }
  std::erase_if(runs, [&](const Run& run) {
    return !side.runs.empty() && !std::ranges::binary_search(side.runs, run.number);
  });
  return runs;
}

// The sound runs of the build that ran last. Were the others kept, a new build that crashes would
// be judged by the one before it.
Runs usable_runs(const Analysis& analysis, int normal_exit, std::vector<std::string>& notices) {
  const std::string file = analysis.profile.path();
  const std::string key = build_key(analysis.profile, analysis.runs.back().run);
  Runs usable;
  std::set<int> others;
  std::vector<std::string> faults;
  for (const Measured& measured : analysis.runs) {
    const Run& run = measured.run;
    if (build_key(analysis.profile, run) != key) {
      others.insert(run.number);
    } else if (const std::string fault = fault_of(analysis.profile, run, normal_exit);
               !fault.empty()) {
      faults.push_back(fmt::format("run_{} of {} {}", run.number, file, fault));
    } else {
      usable.push_back(&measured);
    }
  }
  if (usable.empty()) {
    throw Error("{}, so there is nothing to compare. Profile that build again{}.", faults.back(),
                faults.back().ends_with("samples") ? ", with more work or a higher --rate" : "");
  }
  if (faults.size() > usable.size()) {
    throw Error(
        "most runs cannot be judged: {}. Mend that, or choose runs with --base-runs and "
        "--new-runs.",
        faults.back());
  }
  for (const std::string& fault : faults) notices.push_back(fault + ". It is left out.");
  if (!others.empty()) {
    notices.push_back(fmt::format(
        "Left out of {}, for another build or number of threads than its last run's: run {}. "
        "Choose runs with --base-runs and --new-runs.",
        file, ranges_text(others)));
  }
  return usable;
}

// Some programs always end with a status other than 0.
int normal_exit_of(const Analysis& base, const Analysis& now) {
  std::set<std::optional<int>> statuses;
  for (const Analysis* side : {&base, &now}) {
    for (const Measured& measured : side->runs) statuses.insert(measured.run.exit_code);
  }
  return statuses.size() == 1 ? statuses.begin()->value_or(0) : 0;
}

std::vector<Table> tables_for(Purpose purpose, const Comparison& comparison) {
  if (purpose == Purpose::kChanges) return {changes_table(comparison)};
  if (purpose == Purpose::kDifferences) return {differences_table(comparison)};
  std::vector<Table> tables = readable_tables(comparison);
  if (purpose == Purpose::kReading) tables.push_back(differences_table(comparison));
  std::erase_if(tables, [](const Table& table) { return table.rows.empty(); });
  return tables;
}

}  // namespace

Outcome compare(const Side& base_side, const Side& now_side, const Options& options) {
  const Analysis in_base(base_side.profile, chosen_runs(base_side, options.selection));
  const Analysis in_now(now_side.profile, chosen_runs(now_side, options.selection));
  Inlining inlining;
  inlining.add(in_base.profile);
  inlining.add(in_now.profile);
  std::vector<std::string> notices;
  const int normal_exit = normal_exit_of(in_base, in_now);
  const Build base = read_build(in_base, usable_runs(in_base, normal_exit, notices), inlining);
  const Build now = read_build(in_now, usable_runs(in_now, normal_exit, notices), inlining);
  if (normal_exit != 0) {
    notices.push_back(fmt::format(
        "Every run failed with status {}. That is taken for the program's normal end, but nothing "
        "is called faster.",
        normal_exit));
  }

  const Matches matches = match(base.items, now.items);
  require_one_program(base, now, matches);
  const Limits limits{options.threshold, options.min_coverage};
  const Comparison comparison{base, now, limits, judge(base, now, matches, limits)};
  std::ranges::move(caveats(comparison), std::back_inserter(notices));

  std::vector<std::string> lines = verdict_lines(comparison);
  Outcome outcome{{.tables = tables_for(options.purpose, comparison), .notices = notices},
                  std::ranges::any_of(comparison.judgement.changes, &Change::fails)};
  if (options.purpose == Purpose::kReading) {
    outcome.document.title = lines.front();
    lines.erase(lines.begin());
  }
  outcome.document.lead = lines;
  return outcome;
}

}  // namespace nestprof::aggregate::compare
