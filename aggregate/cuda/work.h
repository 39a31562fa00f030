#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "aggregate/tables/measure.h"

// The profile's CUDA rows, summed over the selected processes of a run.
namespace nestprof::aggregate::cuda {

// The user's code that made a call. Any part may be unknown.
struct Place {
  std::string function;
  std::string file;
  std::optional<int> line;

  std::string label() const;  // "solver.cu:12", or else the function
  friend auto operator<=>(const Place&, const Place&) = default;
};

// A row of `api`, `kernels`, `transfers` or `ranges`.
struct Work {
  std::string name;    // or direction
  std::string detail;  // the kind of memory, or the domain
  Place place;

  std::int64_t calls = 0;
  std::int64_t timed_calls = 0;
  std::optional<Duration> time;
  std::optional<Duration> min_time;
  std::optional<Duration> max_time;
  std::map<db::ProcessId, std::optional<Duration>> process_times;

  struct Shape {
    std::string grid;
    std::string block;
    std::optional<std::int64_t> registers;
    std::optional<std::int64_t> shared_memory;
  } shape;  // of the longest launch
  std::optional<std::int64_t> graph_calls;

  std::int64_t bytes = 0;
  std::int64_t timed_bytes = 0;

  Duration direct_time{};
  std::map<std::string, std::int64_t> errors;  // how often each came

  std::string identity() const;
  std::optional<Duration> min_process_time() const;
  std::optional<Duration> max_process_time() const;
};

// Each by falling time, then bytes, then calls.
std::vector<Work> load_calls(const Analysis& analysis, const Measured& measured);
std::vector<Work> load_kernels(const Analysis& analysis, const Measured& measured);
std::vector<Work> load_transfers(const Analysis& analysis, const Measured& measured);
std::vector<Work> load_ranges(const Analysis& analysis, const Measured& measured);

// Runs a query that may use the table `selected`, of the ids of the run's selected processes.
db::Statement query_selected(const Analysis& analysis, const Measured& measured,
                             std::string_view sql);

}  // namespace nestprof::aggregate::cuda
