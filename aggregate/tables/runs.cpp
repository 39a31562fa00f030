#include "aggregate/tables/runs.h"

#include <algorithm>
#include <set>

#include "aggregate/tables/wording.h"
#include "db/error.h"

namespace nestprof::aggregate {
namespace {

std::vector<Run> load_runs(const db::Database& database) {
  db::Statement select = database.query(
      "SELECT id, number, command, label, git_commit, directory, "
      "strftime('%Y-%m-%dT%H:%M:%SZ', started_at / 1000000000, 'unixepoch'), elapsed, exit_code, "
      "incomplete, (SELECT max(rate) FROM part WHERE run_id = run.id), "
      "(SELECT sum(collector_time) FROM part WHERE run_id = run.id), "
      "CASE basis WHEN 'samples' THEN 0 WHEN 'events' THEN 1 WHEN 'figures' THEN 2 ELSE 3 END, "
      "format, source, lines, unknown_lines FROM run ORDER BY number");
  std::vector<Run> runs;
  for (Run r;
       select.next(r.id, r.number, r.command, r.label, r.git_commit, r.directory, r.started_at,
                   r.elapsed, r.exit_code, r.incomplete, r.rate, r.collector_time, r.basis,
                   r.log.format, r.log.source, r.log.lines, r.log.unknown_lines);) {
    runs.push_back(r);
  }
  return runs;
}

std::vector<Thread> load_threads(const db::Database& database, db::RunId run) {
  db::Statement select = database.query(
      "SELECT thread.id, process_id, part_id, host, step, rank, pid, tid, thread.name, engine, "
      "cpus, thread.seen_at - thread.started_at, system_time, peak_memory, lost_samples, "
      "truncated_samples, phase, cpu_time, sampled_time, samples "
      "FROM part JOIN process ON part_id = part.id JOIN thread ON process_id = process.id "
      "WHERE run_id = ? "
      "ORDER BY phase, length(step), step, rank, host, process_id, thread.started_at, thread.id",
      run);
  std::vector<Thread> threads;
  for (Thread t; select.next(t.id, t.process, t.part, t.host, t.step, t.rank, t.pid, t.tid, t.name,
                             t.engine, t.cpus, t.lifetime, t.system_time, t.peak_memory,
                             t.lost_samples, t.truncated_samples, t.load.phase, t.load.cpu_time,
                             t.load.sampled_time, t.load.samples);) {
    threads.push_back(t);
  }
  return threads;
}

void keep_run(std::vector<Run>& runs, int number, const std::string& file) {
  std::set<int> numbers;
  for (const Run& run : runs) numbers.insert(run.number);
  if (!numbers.contains(number)) {
    throw Error("{} has no run {}. Its runs are: {}.", file, number, ranges_text(numbers));
  }
  std::erase_if(runs, [&](const Run& run) { return run.number != number; });
}

void keep_step(std::vector<Run>& runs, const std::string& wanted, const std::string& file) {
  std::set<std::string> steps;
  bool found = false;
  for (Run& run : runs) {
    std::erase_if(run.threads, [&](const Thread& thread) {
      if (!thread.step.empty()) steps.insert(thread.step);
      return thread.step != wanted && !thread.step.ends_with("." + wanted);
    });
    found = found || !run.threads.empty();
  }
  if (found) return;
  if (steps.empty()) throw Error("{} has no step {}: nothing in it ran under srun.", file, wanted);
  throw Error("{} has no step {}. Its steps are: {}.", file, wanted, list_text(steps, 20));
}

void keep_ranks(std::vector<Run>& runs, const std::set<int>& wanted, const std::string& file) {
  std::set<int> ranks;
  for (Run& run : runs) {
    std::erase_if(run.threads, [&](const Thread& thread) {
      if (thread.rank) ranks.insert(*thread.rank);
      return !thread.rank || !wanted.contains(*thread.rank);
    });
  }
  for (const int rank : wanted) {
    if (ranks.empty()) {
      throw Error("{} has no rank {}: nothing selected ran under srun or mpirun.", file, rank);
    }
    if (!ranks.contains(rank)) {
      throw Error("{} has no rank {}. Its ranks are: {}.", file, rank, ranges_text(ranks));
    }
  }
}

template <typename T>
std::set<T> distinct(const std::vector<Thread>& threads, T Thread::*member) {
  std::set<T> values;
  for (const Thread& thread : threads) values.insert(thread.*member);
  return values;
}

std::int64_t sum(const std::vector<Thread>& threads, std::int64_t Thread::*member) {
  std::int64_t total = 0;
  for (const Thread& thread : threads) total += thread.*member;
  return total;
}

}  // namespace

std::int64_t Run::hosts() const { return std::ssize(distinct(threads, &Thread::host)); }

// A log tells its processes apart by their ranks alone.
std::int64_t Run::processes() const {
  if (!is_imported()) return std::ssize(distinct(threads, &Thread::process));
  std::set<std::optional<int>> ranks = distinct(threads, &Thread::rank);
  ranks.erase(std::nullopt);
  return std::max<std::int64_t>(1, std::ssize(ranks));
}

std::int64_t Run::lost_samples() const { return sum(threads, &Thread::lost_samples); }
std::int64_t Run::truncated_samples() const { return sum(threads, &Thread::truncated_samples); }

std::string Run::engine() const {
  std::set<std::string> engines = distinct(threads, &Thread::engine);
  engines.erase("none");
  if (engines.size() > 1) return "mixed";
  return engines.empty() ? "" : *engines.begin();
}

std::vector<Run> select_runs(const db::Profile& profile, const Selection& selection) {
  const std::string file = profile.path();
  std::vector<Run> runs = load_runs(profile.database());
  if (selection.run) keep_run(runs, *selection.run, file);
  for (Run& run : runs) run.threads = load_threads(profile.database(), run.id);
  if (!selection.step.empty()) keep_step(runs, selection.step, file);
  if (!selection.ranks.empty()) {
    keep_ranks(runs, {selection.ranks.begin(), selection.ranks.end()}, file);
  }
  for (Run& run : runs) {
    run.narrowed = !selection.step.empty() || !selection.ranks.empty();
    run.under = selection.under;
    std::vector<ThreadLoad> loads;
    loads.reserve(run.threads.size());
    for (const Thread& thread : run.threads) loads.push_back(thread.load);
    run.workload = run.whole_workload = Workload(loads);
  }
  std::erase_if(runs, [](const Run& run) { return run.narrowed && run.threads.empty(); });
  return runs;
}

}  // namespace nestprof::aggregate
