#include "aggregate/omp/split.h"

#include <cmath>

#include "inject/accounts/openmp.h"

namespace nestprof::aggregate::omp {
namespace {

Duration scaled(Duration time, Duration part, Duration whole) {
  if (whole <= Duration::zero()) return {};
  return Duration(std::llround(static_cast<double>(time.count()) * seconds(part) / seconds(whole)));
}

struct Sums {
  const Thread* primary = nullptr;
  int team_size = 0;
  Duration led_time{};  // like `overhead`, the primary's
  Duration overhead{};
  Duration work{};
  Duration wait{};
  bool never_ended = false;  // a region's only call has no time
  Duration longest_call{};   // the largest of the regions' means
  std::int64_t most_calls = 0;
};

Process process_of(db::Statement& select_life, const Sums& sums) {
  Process process{sums.primary, sums.team_size};
  Duration life{};
  bool has_exited = false;
  select_life.with(sums.primary->process).next(life, process.end, has_exited);
  life = std::max(life, sums.led_time);
  process.begin = process.end - life;
  process.may_be_in_region = sums.never_ended || (!has_exited && sums.longest_call > life / 20);
  process.is_estimated = sums.most_calls > wire::kAlwaysTimedCalls;
  Split& split = process.split;
  split.serial = life - sums.led_time;
  split.overhead = std::clamp(sums.overhead, Duration::zero(), sums.led_time);
  const Duration inside = sums.led_time - split.overhead;
  split.wait = scaled(inside, sums.wait, sums.work + sums.wait);
  split.work = inside - split.wait;
  return process;
}

Duration covered(const std::vector<Process>& processes) {
  std::multimap<Timestamp, Timestamp> lives;
  for (const Process& process : processes) lives.emplace(process.begin, process.end);
  Duration total{};
  Timestamp reached;
  for (const auto& [begin, end] : lives) {
    total += std::max(end, reached) - std::max(begin, reached);
    reached = std::max(reached, end);
  }
  return total;
}

}  // namespace

std::optional<double> Split::balanced_speedup() const {
  if (total() <= wait) return std::nullopt;
  return seconds(total()) / seconds(total() - wait);
}

// What the primary of a nested region does there is in its outer region's times already.
Regions::Regions(const db::Profile& profile, const Run& run) {
  db::Statement select = profile.database().prepare(
      "SELECT max(team_size), sum(led_time), sum(overhead), sum(work), sum(wait), "
      "max(led_calls = 1 AND led_time = 0), max(led_time / max(led_calls, 1)), max(led_calls) "
      "FROM omp_time JOIN omp_construct ON id = construct_id "
      "WHERE thread_id = ? AND kind = 'parallel' AND (NOT nested OR led_calls = 0) "
      "GROUP BY thread_id");
  std::map<db::ProcessId, Sums> by_process;
  for (const Thread& thread : run.threads) {
    Sums own;
    if (!select.with(thread.id).next(own.team_size, own.led_time, own.overhead, own.work, own.wait,
                                     own.never_ended, own.longest_call, own.most_calls)) {
      continue;
    }
    work[thread.id] = own.work;
    Sums& sums = by_process[thread.process];
    sums.team_size = std::max(sums.team_size, own.team_size);
    sums.work += own.work;
    sums.wait += own.wait;
    sums.never_ended = sums.never_ended || own.never_ended;
    sums.longest_call = std::max(sums.longest_call, own.longest_call);
    if (sums.primary != nullptr && own.led_time <= sums.led_time) continue;
    sums.primary = &thread;
    sums.led_time = own.led_time;
    sums.overhead = own.overhead;
    sums.most_calls = own.most_calls;
  }
  select = profile.database().prepare(
      "SELECT max(t.seen_at - t.started_at), max(t.seen_at), fate = 'exited' "
      "FROM process JOIN thread AS t ON process_id = process.id WHERE process.id = ?");
  for (const auto& [id, sums] : by_process) processes.push_back(process_of(select, sums));
}

const Regions& regions_of(const Analysis& analysis, const Measured& measured) {
  return measured.once<Regions>([&] { return Regions(analysis.profile, measured.run); });
}

bool Regions::is_cut_short() const {
  return std::ranges::any_of(processes, &Process::may_be_in_region);
}

std::optional<Split> Regions::split() const {
  if (processes.empty() || is_cut_short()) return std::nullopt;
  Split sum;
  for (const Process& process : processes) {
    sum.serial += process.split.serial;
    sum.work += process.split.work;
    sum.wait += process.split.wait;
    sum.overhead += process.split.overhead;
  }
  const Duration wall = covered(processes);
  const auto part = [&](Duration time) { return scaled(time, wall, sum.total()); };
  return Split{part(sum.serial), part(sum.work), part(sum.wait), part(sum.overhead)};
}

Duration Regions::work_of(const Thread& thread) const {
  const auto found = work.find(thread.id);
  return found != work.end() ? found->second : Duration::zero();
}

Duration collected_time(const Run& run) {
  std::map<int, Duration> by_phase;
  for (const Thread& thread : run.threads) {
    Duration& longest = by_phase[thread.load.phase];
    longest = std::max(longest, thread.lifetime);
  }
  Duration total{};
  for (const auto& [phase, time] : by_phase) total += time;
  return std::min(total, run.elapsed.value_or(total));
}

}  // namespace nestprof::aggregate::omp
