#include "aggregate/compare/lanes.h"

#include <map>
#include <set>

#include "aggregate/compare/listed.h"
#include "aggregate/omp/constructs.h"

namespace nestprof::aggregate::compare {
namespace {

Phase deal(const std::multimap<Timestamp, const Thread*>& by_start) {
  Phase lanes;
  std::multimap<Timestamp, std::size_t> taken_until;
  std::set<std::size_t> free;
  for (const auto& [start, thread] : by_start) {
    while (!taken_until.empty() && taken_until.begin()->first < start) {
      free.insert(taken_until.extract(taken_until.begin()).mapped());
    }
    const std::size_t lane = free.empty() ? lanes.size() : free.extract(free.begin()).value();
    if (lane == lanes.size()) lanes.emplace_back();
    lanes[lane].push_back(thread);
    taken_until.emplace(start + thread->lifetime, lane);
  }
  return lanes;
}

Duration cpu_time(const Lane& lane) {
  Duration sum{};
  for (const Thread* thread : lane) sum += thread->load.cpu_time;
  return sum;
}

}  // namespace

std::vector<Phase> lanes_of(const db::Profile& profile, const Run& run) {
  db::Statement select = profile.database().prepare("SELECT started_at FROM thread WHERE id = ?");
  std::map<int, std::multimap<Timestamp, const Thread*>> by_phase;
  for (const Thread& thread : run.threads) {
    Timestamp start;
    select.with(thread.id).next(start);
    by_phase[thread.load.phase].emplace(start, &thread);
  }
  std::vector<Phase> phases;
  phases.reserve(by_phase.size());
  for (const auto& [number, threads] : by_phase) phases.push_back(deal(threads));
  return phases;
}

Duration busiest_time(const db::Profile& profile, const Run& run) {
  Duration sum{};
  for (const Phase& phase : lanes_of(profile, run)) {
    sum += cpu_time(std::ranges::max(phase, {}, cpu_time));
  }
  return sum;
}

int workers_of(const db::Profile& profile, const Run& run) {
  if (run.is_imported()) return stated_workers(profile, run);
  const omp::ThreadNumbers numbers = omp::read_thread_numbers(profile);
  const auto is_in_team = [&](const Thread* thread) { return numbers.contains(thread->id); };
  std::ptrdiff_t most = 0;
  for (const Phase& phase : lanes_of(profile, run)) {
    const Duration busiest = cpu_time(std::ranges::max(phase, {}, cpu_time));
    most =
        std::max(most, std::ranges::count_if(phase, [&](const Lane& lane) {
                   return cpu_time(lane) * 10 >= busiest || std::ranges::any_of(lane, is_in_team);
                 }));
  }
  return static_cast<int>(most);
}

std::int64_t ranks_of(const Run& run) {
  std::set<int> ranks;
  for (const Thread& thread : run.threads) ranks.insert(thread.rank.value_or(0));
  return std::ssize(ranks);
}

}  // namespace nestprof::aggregate::compare
