#include "aggregate/omp/findings.h"

#include <fmt/core.h>

#include "aggregate/omp/constructs.h"
#include "aggregate/omp/crowding.h"
#include "aggregate/tables/wording.h"

namespace nestprof::aggregate::omp {
namespace {

using namespace std::chrono_literals;

constexpr Duration kLeastGain = 20ms;
constexpr double kLeastGainPercent = 5;
constexpr double kLeastImbalance = 1.15;
constexpr double kLeastSerialPercent = 25;
constexpr Duration kShortWork = 10us;  // for each call; waking a team costs about as much
constexpr std::int64_t kManyCalls = 1000;
constexpr Duration kFreeLock = 100ns;  // what taking a lock may cost when nobody holds it

// A construct on each process that ran it with several threads.
std::vector<Construct> teams_of(const Construct& construct) {
  std::map<db::ProcessId, std::vector<Share>> by_process;
  for (const Share& share : construct.shares) by_process[share.thread->process].push_back(share);
  Construct bare = construct;
  bare.shares.clear();
  std::vector<Construct> teams;
  for (auto& [process, shares] : by_process) {
    if (shares.size() > 1) teams.emplace_back(bare).shares = std::move(shares);
  }
  return teams;
}

bool is_lock(const Construct& c) {
  return c.kind == "critical" || c.kind == "lock" || c.kind == "ordered";
}
bool is_short(const Construct& team) { return team.work_mean() < kShortWork * team.calls(); }
Duration mean_wait(const Construct& team) { return team.wait_time() / std::ssize(team.shares); }

std::string name_of(const Share& share) {
  const Thread& thread = *share.thread;
  return (share.number ? fmt::format("thread {}", *share.number)
                       : fmt::format("tid {}", thread.tid)) +
         (thread.rank ? fmt::format(" of rank {}", *thread.rank) : "");
}

std::string_view balancing_remedy(const Construct& team) {
  if (team.kind == "single")
    return "Share that work out, or add nowait if the others need not wait.";
  if (team.kind == "sections") return "Make the sections more even, or turn them into tasks.";
  if (team.schedule == "static") return "Try schedule(dynamic) or schedule(guided).";
  if (team.schedule.empty()) return "Share the work out evenly; for a loop, try schedule(dynamic).";
  return "Try smaller chunks, or start the longest iterations first.";
}

class Judge {
 public:
  Judge(const Analysis& analysis, const Measured& measured)
      : analysis_(analysis),
        measured_(measured),
        wall_(measured.run.elapsed.value_or(measured.run.workload.profiled_time())),
        regions_(analysis.profile, measured.run),
        crowding_(find_crowding(analysis.profile, measured.run, regions_)) {}

  std::vector<Finding> findings() {
    std::vector<Finding> all = crowding_.findings;
    std::vector<Construct> constructs = read_constructs(analysis_.profile, measured_.run);
    // A region is blamed only for what the constructs in it leave unexplained.
    std::ranges::stable_partition(constructs,
                                  [](const Construct& c) { return c.kind != "parallel"; });
    for (const Construct& construct : constructs) {
      std::optional<Finding> worst;
      for (const Construct& team : teams_of(construct)) keep_worse(worst, judge(team));
      if (!worst) continue;
      worst->file = construct.file;
      worst->line = construct.line;
      explain(construct, worst->gain.value_or(0s));
      all.push_back(*worst);
    }
    std::optional<Finding> serial;
    for (const Process& process : regions_.processes) keep_worse(serial, serial_share(process));
    if (serial) all.push_back(*serial);
    return all;
  }

 private:
  void keep_worse(std::optional<Finding>& worst, std::optional<Finding> other) const {
    if (!other) return;
    const Duration gain = other->gain.value_or(0s);
    const bool matters = gain >= kLeastGain && percent(gain, wall_) >= kLeastGainPercent;
    if (matters && (!worst || gain > worst->gain)) worst = std::move(other);
  }

  void explain(const Construct& construct, Duration gain) {
    db::Statement select = analysis_.profile.database().query(
        "SELECT region_id FROM omp_nesting WHERE construct_id = ?", construct.id);
    for (std::int64_t region = 0; select.next(region);) explained_[region] += gain;
  }

  std::optional<Finding> judge(const Construct& team) {
    if (is_lock(team)) return contention(team);
    if (team.kind == "barrier" || team.kind.starts_with("task")) return std::nullopt;
    if (!is_short(team)) return imbalance(team);
    return team.kind == "parallel" ? short_regions(team) : std::nullopt;
  }

  bool is_crowded(const Construct& team) const {
    return crowding_.processes.contains(team.shares.front().thread->process);
  }

  // A thread's CPU time, less what it spent in runtimes, where it may only have been spinning.
  Duration computing(const Thread& thread) const {
    CategoryTimes times = measured_.thread_categories.at(&thread - measured_.run.threads.data());
    using enum db::Category;
    return thread.load.cpu_time - times[kOmp] - times[kMpi] - times[kCuda];
  }

  // A thread that had to share its core is slow by the clock without having more to do. Then only
  // its surplus of CPU time counts.
  Duration surplus(const Construct& team, const Share& slow) const {
    const Duration by_clock = slow.work - team.work_mean();
    const double on_cpu = percent(computing(*slow.thread), regions_.work_of(*slow.thread));
    if (!is_crowded(team) && (on_cpu < 10 || on_cpu > 90)) return by_clock;
    Duration mean{};
    for (const Share& share : team.shares)
      mean += computing(*share.thread) / std::ssize(team.shares);
    const Duration by_cpu = computing(*slow.thread) - mean;
    return seconds(by_cpu) >= (kLeastImbalance - 1) * seconds(mean) ? std::min(by_clock, by_cpu)
                                                                    : 0s;
  }

  std::optional<Finding> imbalance(const Construct& team) {
    // Teams of changing size give some threads more work for good reason.
    const auto [fewest, most] = std::ranges::minmax(team.shares, {}, &Share::calls);
    if (fewest.calls * 10 < most.calls * 9 || team.imbalance() < kLeastImbalance)
      return std::nullopt;
    const Share slow = std::ranges::max(team.shares, {}, &Share::work);
    return Finding{
        .kind = "imbalance",
        .message = fmt::format(
            "In this `{}`, {} worked for {}, against a mean of {} over {} threads, and they waited "
            "for {} in all. {}",
            team.kind, name_of(slow), seconds_text(slow.work), seconds_text(team.work_mean()),
            team.shares.size(), seconds_text(team.wait_time()), balancing_remedy(team)),
        .gain = std::min(surplus(team, slow), mean_wait(team)) - explained_[team.id]};
  }

  std::optional<Finding> short_regions(const Construct& team) {
    const Duration lost = team.wall_time() - team.work_mean() - explained_[team.id];
    if (team.calls() < kManyCalls || lost * 3 < team.wall_time() || is_crowded(team)) {
      return std::nullopt;
    }
    const auto each = [&](Duration time) {
      return 1e6 * seconds(time) / static_cast<double>(team.calls());
    };
    return Finding{
        .kind = "short-regions",
        .message = fmt::format(
            "This region ran {} times and took {:.1f} µs each time, of which a thread worked for "
            "{:.1f} µs; starting and joining the team took the rest. Open one region around the "
            "outer loop, merge neighbouring regions, or run small cases serially with an if "
            "clause.",
            team.calls(), each(team.wall_time()), each(team.work_mean())),
        .gain = lost};
  }

  std::optional<Finding> contention(const Construct& team) const {
    const Duration held = team.work_mean() * std::ssize(team.shares);
    // A holder that lost its core keeps the others waiting, however seldom the lock is taken.
    const bool is_doubtful = is_crowded(team) && held * 4 < wall_;
    if (team.wait_time() < kFreeLock * team.calls() || is_doubtful) return std::nullopt;
    return Finding{
        .kind = "lock-contention",
        .message = fmt::format(
            "{} threads waited for {} in all to enter this `{}`, which they did {} times. Do less "
            "inside it, or use a reduction, an atomic or a copy of the data for each thread.",
            team.shares.size(), seconds_text(team.wait_time()), team.kind, team.calls()),
        .gain = std::ranges::max(team.shares, {}, &Share::wait).wait};
  }

  // Only computing counts: more threads would not shorten sleep, or waits for MPI or a GPU.
  std::optional<Finding> serial_share(const Process& process) const {
    const Thread& primary = *process.primary;
    const Duration serial =
        std::min(process.split.serial, computing(primary) - regions_.work_of(primary));
    const double share = percent(serial, process.split.total());
    if (process.team_size < 2 || process.split.total() < kShortestJudged ||
        share < kLeastSerialPercent) {
      return std::nullopt;
    }
    Finding finding{
        .kind = "serial-share",
        .message = fmt::format(
            "One of {} threads computed alone for {} outside parallel regions, {} of its process's "
            "time. More threads will not shorten that; run it in parallel too.",
            process.team_size, seconds_text(serial), percent_text(share)),
        .gain = serial - serial / process.team_size};
    if (const SourceLoop* loop = largest_serial_loop(serial / 5)) {
      finding.file = loop->file;
      finding.line = loop->line;
      finding.message += fmt::format(" Start with the loop at {}.", loop->place());
    }
    return finding;
  }

  const SourceLoop* largest_serial_loop(Duration least) const {
    const SourceLoop* largest = nullptr;
    for (const auto& [id, construct] : read_loop_constructs(analysis_.profile, measured_.run)) {
      const auto loop = analysis_.code.scopes.at(id).source_loop;
      const auto times = loop ? measured_.source_loops.find(*loop) : measured_.source_loops.end();
      if (construct || times == measured_.source_loops.end() || times->second.work.max <= least) {
        continue;
      }
      least = times->second.work.max;
      largest = &analysis_.code.source_loops.at(times->first);
    }
    return largest;
  }

  const Analysis& analysis_;
  const Measured& measured_;
  Duration wall_;
  Regions regions_;
  Crowding crowding_;
  std::map<std::int64_t, Duration> explained_;  // by region
};

}  // namespace

std::vector<Finding> find_faults(const Analysis& analysis, const Measured& measured) {
  return Judge(analysis, measured).findings();
}

}  // namespace nestprof::aggregate::omp
