#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "aggregate/tables/statistics.h"
#include "aggregate/tables/tables.h"
#include "db/profile/ids.h"

namespace nestprof::aggregate {

struct Thread {
  db::ThreadId id{};
  db::ProcessId process{};
  db::PartId part{};
  std::string host;
  std::string step;
  std::optional<int> rank;
  int pid = 0;
  int tid = 0;
  std::string name;
  std::string engine;
  std::string cpus;
  Duration lifetime{};
  Duration system_time{};
  std::optional<std::int64_t> peak_memory;
  std::int64_t lost_samples = 0;
  std::int64_t truncated_samples = 0;
  ThreadLoad load;
  Duration left_out{};  // CPU time that --under took out of `load`

  Duration off_cpu_time() const {
    return std::max(Duration::zero(), lifetime - load.cpu_time - left_out);
  }
};

// What the figures of a run rest on. All but the first were imported.
enum class Basis {
  kSamples,
  kEvents,   // an offload runtime's log: nothing is known of the CPU
  kFigures,  // another profiler's table: nothing is known of single threads
  kCounts,   // stacks without a clock: each stands for one unit of time, which nothing may show
};

// The log that a run was imported from.
struct Log {
  std::string format;
  std::string source;
  std::optional<std::int64_t> lines;
  std::optional<std::int64_t> unknown_lines;
};

// A run, with the threads of it that were selected.
struct Run {
  db::RunId id{};
  int number = 0;
  Basis basis = Basis::kSamples;
  Log log;
  std::string command;
  std::string label;
  std::string git_commit;
  std::string directory;
  std::string started_at;
  std::optional<Duration> elapsed;
  std::optional<int> exit_code;
  std::string incomplete;  // why; empty if it is complete
  std::optional<int> rate;
  std::optional<Duration> collector_time;
  bool narrowed = false;        // to a step, to ranks or to a function
  std::string under;            // that function, or empty
  std::vector<Thread> threads;  // by phase, step, rank, host, process and start
  Workload workload;
  Workload whole_workload;  // the same before --under: what the times of events compare with

  bool is_imported() const { return basis != Basis::kSamples; }
  std::int64_t hosts() const;
  std::int64_t processes() const;
  std::int64_t lost_samples() const;
  std::int64_t truncated_samples() const;
  std::string engine() const;  // "perf", "timer", "mixed", or empty
};

// In the order of their numbers. A selection of steps or ranks leaves out runs that have none.
std::vector<Run> select_runs(const db::Profile& profile, const Selection& selection);

}  // namespace nestprof::aggregate
