#include "aggregate/omp/constructs.h"

#include <fmt/core.h>

namespace nestprof::aggregate::omp {
namespace {

template <typename T>
T sum(const std::vector<Share>& shares, T Share::*member) {
  T total{};
  for (const Share& share : shares) total += share.*member;
  return total;
}

// A thread has two rows for a region that it ran both by itself and inside another.
void add(std::vector<Share>& shares, const Share& share) {
  if (shares.empty() || shares.back().thread != share.thread) return shares.push_back(share);
  Share& total = shares.back();
  total.calls += share.calls;
  total.led_calls += share.led_calls;
  total.work += share.work;
  total.wait += share.wait;
  total.led_time += share.led_time;
  total.overhead += share.overhead;
}

}  // namespace

std::string Construct::place() const {
  if (line) return fmt::format("{}:{}", std::filesystem::path(file).filename().string(), *line);
  return address ? fmt::format("{:#x}", address->value) : "";
}

std::int64_t Construct::calls() const { return sum(shares, &Share::led_calls); }

bool Construct::has_times() const { return kind != "parallel" || wall_time() > Duration::zero(); }

Duration Construct::wall_time() const {
  std::map<int, Duration> by_phase;
  for (const Share& share : shares) {
    Duration& longest = by_phase[share.thread->load.phase];
    longest = std::max(longest, share.led_time);
  }
  Duration total{};
  for (const auto& [phase, time] : by_phase) total += time;
  return total;
}

Duration Construct::work_max() const { return std::ranges::max(shares, {}, &Share::work).work; }
Duration Construct::work_mean() const { return sum(shares, &Share::work) / std::ssize(shares); }
Duration Construct::wait_time() const { return sum(shares, &Share::wait); }

std::optional<double> Construct::imbalance() const {
  if (!has_times() || work_mean() <= Duration::zero()) return std::nullopt;
  return seconds(work_max()) / seconds(work_mean());
}

std::vector<Construct> read_constructs(const db::Profile& profile, const Run& run) {
  const db::Database& database = profile.database();
  db::Statement select = database.prepare(
      "SELECT construct_id, schedule, calls, led_calls, work, wait, led_time, overhead "
      "FROM omp_time WHERE thread_id = ? ORDER BY construct_id");
  ThreadNumbers numbers = read_thread_numbers(profile);
  std::map<std::int64_t, Construct> by_id;
  for (const Thread& thread : run.threads) {
    std::int64_t id = 0;
    std::string schedule;
    select.with(thread.id);
    for (Share s{&thread, numbers[thread.id]};
         select.next(id, schedule, s.calls, s.led_calls, s.work, s.wait, s.led_time, s.overhead);) {
      Construct& construct = by_id[id];
      construct.schedule = std::max(construct.schedule, schedule);
      add(construct.shares, s);
    }
  }

  db::Statement describe = database.prepare(
      "SELECT c.id, kind, function, path, line, address FROM omp_construct AS c "
      "LEFT JOIN source_file ON source_file.id = file_id WHERE c.id = ?");
  std::multimap<Duration, Construct*, std::greater<>> ranked;
  for (auto& [id, c] : by_id) {
    describe.with(id).next(c.id, c.kind, c.function, c.file, c.line, c.address);
    ranked.emplace(c.wall_time(), &c);
  }
  std::vector<Construct> constructs;
  constructs.reserve(ranked.size());
  for (const auto& [time, construct] : ranked) constructs.push_back(std::move(*construct));
  return constructs;
}

ThreadNumbers read_thread_numbers(const db::Profile& profile) {
  ThreadNumbers numbers;
  db::Statement select = profile.database().query("SELECT thread_id, number FROM omp_thread");
  db::ThreadId thread{};
  for (int number = 0; select.next(thread, number);) numbers[thread] = number;
  return numbers;
}

LoopConstructs read_loop_constructs(const db::Profile& profile, const Run& run) {
  LoopConstructs constructs;
  db::Statement select = profile.database().query(
      "SELECT scope_id, construct_id FROM _loop_construct WHERE run = ?", run.number);
  db::ScopeId loop{};
  for (std::optional<std::int64_t> id; select.next(loop, id);) constructs[loop] = id;
  return constructs;
}

}  // namespace nestprof::aggregate::omp
