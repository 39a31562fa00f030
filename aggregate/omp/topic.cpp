#include "aggregate/tables/topic.h"

#include <fmt/core.h>

#include "aggregate/omp/constructs.h"
#include "aggregate/omp/findings.h"
#include "aggregate/omp/split.h"
#include "aggregate/omp/tables.h"
#include "aggregate/tables/fields.h"
#include "aggregate/tables/wording.h"

namespace nestprof::aggregate {
namespace {

using enum Unit;
using enum Shown;
using omp::Split;

constexpr std::size_t kOverviewConstructs = 5;

std::optional<Split> split_of(const Analysis& analysis, const Measured& measured) {
  return omp::Regions(analysis.profile, measured.run).split();
}

template <auto Member>
Value figure(const Analysis& analysis, const Measured& measured) {
  const std::optional<Split> split = split_of(analysis, measured);
  return split ? cell(std::invoke(Member, *split)) : Value{};
}

void add_to_overview(const Analysis& analysis, Document& document) {
  const Measured& last = analysis.runs.back();
  const std::optional<Split> split = split_of(analysis, last);
  if (!split) return;
  const auto part = [&](Duration time) {
    return fmt::format("{} ({})", seconds_text(time), percent_text(percent(time, split->total())));
  };
  const bool several = analysis.runs.size() > 1;
  const std::string of_run = several ? fmt::format(" of run_{}", last.run.number) : "";
  std::string line = fmt::format(
      "OpenMP{}: {} went to serial time, {} to parallel work, {} to waiting and {} to the "
      "runtime's overhead.",
      of_run, part(split->serial), part(split->work), part(split->wait), part(split->overhead));
  if (const std::optional<double> speedup = split->balanced_speedup()) {
    line += fmt::format(" Perfectly balanced, it would run {:.2f} times as fast.", *speedup);
  }
  document.lead.push_back(std::move(line));

  Table waits = omp::waits_table(analysis, last, kOverviewConstructs);
  waits.title += several ? fmt::format(" in run_{}", last.run.number) : "";
  if (!waits.rows.empty()) document.tables.push_back(std::move(waits));
}

std::vector<std::string> notices(const Analysis& analysis, const Measured& measured) {
  // Less than this may be only the runtime starting up, or OpenACC's use of it.
  constexpr Duration kLeastTime = std::chrono::milliseconds(30);
  CategoryTimes categories = measured.categories;
  const Duration time = categories[db::Category::kOmp];
  const Workload& workload = measured.run.workload;
  const auto working = std::ranges::count_if(
      measured.run.threads, [&](const Thread& thread) { return workload.is_working(thread.load); });
  if (time < kLeastTime || working <= measured.run.processes() ||
      !omp::read_constructs(analysis.profile, measured.run).empty()) {
    return {};
  }
  return {fmt::format(
      "The OpenMP runtime used {} of CPU time but reported no construct, so the omp table is "
      "empty. It has to be a shared libgomp, or offer OMPT: with NVHPC, link with -mp=ompt, and "
      "check that OMP_TOOL is not set to disabled.",
      seconds_text(time))};
}

}  // namespace

const Topic& omp_topic() {
  static const Topic topic{
      .tables = {{"omp", omp::omp_table}, {"omp-threads", omp::omp_threads_table}},
      .add_to_overview = add_to_overview,
      .findings = omp::find_faults,
      .notices = notices,
      .figures = {
          {{"serial_time", "Serial time (s)", "", kSeconds, kAlways,
            "The wall time of OpenMP processes outside parallel regions."},
           figure<&Split::serial>},
          {{"parallel_work_time", "Parallel work (s)", "", kSeconds, kAlways,
            "The wall time in parallel regions that the mean thread worked."},
           figure<&Split::work>},
          {{"omp_wait_time", "OpenMP waiting (s)", "", kSeconds, kAlways,
            "The wall time in parallel regions that the mean thread waited."},
           figure<&Split::wait>},
          {{"omp_overhead_time", "OpenMP overhead (s)", "", kSeconds, kAlways,
            "The wall time that it took to start and join teams."},
           figure<&Split::overhead>},
          {{"balanced_speedup", "Speed-up if balanced", "", kNone, kAlways,
            "How many times as fast the run would be if no OpenMP thread waited."},
           figure<&Split::balanced_speedup>},
      }};
  return topic;
}

}  // namespace nestprof::aggregate
