// What the sampled stacks say of MPI. Nothing is wrapped, so one build serves every MPI.

#include "aggregate/tables/topic.h"

#include <fmt/core.h>

#include <limits>

#include "aggregate/mpi/findings.h"
#include "aggregate/mpi/table.h"
#include "aggregate/tables/fields.h"
#include "aggregate/tables/wording.h"

namespace nestprof::aggregate {
namespace {

using namespace std::chrono_literals;
using mpi::Rank;
using mpi::World;

constexpr std::size_t kOverviewRows = 5;
constexpr double kOverviewPercent = 1;
constexpr double kMuchPercent = 20;

Table mpi_table(const Analysis& analysis) {
  return mpi::sites_table(analysis, std::numeric_limits<std::size_t>::max());
}

// Each phase would last as long as the thread with the most time outside MPI.
std::optional<double> free_speedup(const std::vector<World>& worlds, const Run& run) {
  std::map<int, Duration> phases;
  for (const World& world : worlds) {
    for (const Rank& rank : world.ranks) {
      phases[world.phase] = std::max(phases[world.phase], rank.outside);
    }
  }
  Duration left{};
  for (const auto& [phase, time] : phases) left += time;
  if (left == Duration::zero()) return std::nullopt;
  return seconds(run.workload.profiled_time()) / seconds(left);
}

Value free_speedup_figure(const Analysis& analysis, const Measured& measured) {
  return cell(free_speedup(mpi::worlds_of(analysis, measured), measured.run));
}

void add_to_overview(const Analysis& analysis, Document& document) {
  if (analysis.runs.empty()) return;
  const Run& run = analysis.runs.back().run;
  const std::vector<World>& worlds = mpi::worlds_of(analysis, analysis.runs.back());
  Extent all;
  for (const World& world : worlds) {
    for (const Rank& rank : world.ranks) all.add(rank.in_calls);
  }
  if (run.workload.weight(all.sum, all.max) < kOverviewPercent) return;
  std::string text =
      fmt::format("MPI calls take up to {} on a rank; the longest is {}.", seconds_text(all.max),
                  mpi::ranked_sites(worlds).at(0).site.text());
  if (const auto speedup = free_speedup(worlds, run); speedup && !run.narrowed) {
    text += fmt::format(" If MPI cost nothing, the run would be {:.2f} times as fast.", *speedup);
  }
  document.lead.push_back(std::move(text));
  document.tables.push_back(mpi::sites_table(analysis, kOverviewRows));
}

// They quote no figure, so that several runs share them.
std::vector<std::string> notices(const Analysis& analysis, const Measured& measured) {
  Duration in_calls{};
  Duration truncated{};
  Duration cpu{};
  Duration kernel{};
  Duration off_cpu{};
  int ranks = 0;
  bool is_mixed = false;
  for (const World& world : mpi::worlds_of(analysis, measured)) {
    if (world.in_calls() == Duration::zero()) continue;
    in_calls += world.in_calls();
    is_mixed = is_mixed || world.has_several_launches();
    for (const Rank& rank : world.ranks) {
      const auto lost = rank.sites.find({std::string(mpi::kTruncated)});
      if (lost != rank.sites.end()) truncated += lost->second;
      if (rank.busiest == nullptr) continue;
      const Thread& thread = *rank.busiest;
      cpu += thread.load.cpu_time;
      kernel += std::min(thread.system_time, thread.load.cpu_time - thread.load.sampled_time);
      off_cpu += thread.off_cpu_time();
      ++ranks;
    }
  }
  std::vector<std::string> found;
  if (is_mixed) {
    found.emplace_back(
        "Several MPI launches ran outside srun, so their ranks are summed by number and no late "
        "rank is looked for. Put `nestprof run --append` before each mpirun.");
  }
  if (percent(truncated, in_calls) > kMuchPercent && truncated > 100ms) {
    found.emplace_back(
        "Much of the time in MPI has no call site, and is in the row [truncated]: the stack that "
        "was copied ended inside MPI. Run again with a larger --stack-bytes, such as 32768.");
  }
  if (percent(kernel, cpu) > kMuchPercent && kernel > 100ms * ranks) {
    found.emplace_back(
        "The ranks spent much time in the kernel, which is in no stack. MPI waits there in poll "
        "and sched_yield, so its times and mpi_free_speedup may be too low. --engine timer counts "
        "such time at the call site.");
  }
  // Starting MPI takes a rank up to about a second of sleep.
  if (measured.run.under.empty() && percent(off_cpu, cpu + off_cpu) > kMuchPercent &&
      off_cpu > 2s * ranks) {
    found.emplace_back(
        "The ranks spent much time off the CPU, which is in no stack. If they sleep in MPI or "
        "share cores, they wait longer than the mpi table shows. Give each rank a core, and let "
        "MPI poll.");
  }
  return found;
}

}  // namespace

const Topic& mpi_topic() {
  static const Topic topic{
      .tables = {{"mpi", mpi_table}},
      .add_to_overview = add_to_overview,
      .findings = mpi::late_ranks,
      .notices = notices,
      .figures = {
          {{"mpi_free_speedup", "Speed-up if MPI were free", "", Unit::kNone, Shown::kAlways,
            "The profiled time, over the longest that any rank spent outside MPI."},
           free_speedup_figure}}};
  return topic;
}

}  // namespace nestprof::aggregate
