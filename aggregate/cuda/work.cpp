#include "aggregate/cuda/work.h"

#include <fmt/core.h>

#include <algorithm>

namespace nestprof::aggregate::cuda {
namespace {

using Time = std::optional<Duration>;

Time plus(Time a, Time b) { return a && b ? *a + *b : std::max(a, b); }
Time least(Time a, Time b) { return a && b ? std::min(a, b) : std::max(a, b); }

class Sums {
 public:
  void add(db::ProcessId process, const Work& part) {
    Work& sum =
        rows_.try_emplace(part.identity(), Work{part.name, part.detail, part.place}).first->second;
    if (part.max_time >= sum.max_time) sum.shape = part.shape;
    sum.calls += part.calls;
    sum.timed_calls += part.timed_calls;
    sum.time = plus(sum.time, part.time);
    sum.min_time = least(sum.min_time, part.min_time);
    sum.max_time = std::max(sum.max_time, part.max_time);
    sum.process_times[process] = plus(sum.process_times[process], part.time);
    if (part.graph_calls) sum.graph_calls = sum.graph_calls.value_or(0) + *part.graph_calls;
    sum.bytes += part.bytes;
    sum.timed_bytes += part.timed_bytes;
    sum.direct_time += part.direct_time;
    for (const auto& [name, count] : part.errors) sum.errors[name] += count;
  }

  std::vector<Work> ranked() {
    std::vector<Work> rows;
    rows.reserve(rows_.size());
    for (auto& [identity, row] : rows_) rows.push_back(std::move(row));
    std::ranges::stable_sort(rows, std::greater{},
                             [](const Work& w) { return std::tuple(w.time, w.bytes, w.calls); });
    return rows;
  }

 private:
  std::map<std::string, Work> rows_;
};

}  // namespace

std::string Place::label() const {
  return line ? fmt::format("{}:{}", file.substr(file.rfind('/') + 1), *line) : function;
}

std::string Work::identity() const {
  return fmt::format("{}\n{}\n{}\n{}\n{}", name, detail, place.function, place.file,
                     place.line.value_or(0));
}

Time Work::min_process_time() const {
  Time found;
  for (const auto& [process, own] : process_times) found = least(found, own);
  return found;
}

Time Work::max_process_time() const {
  Time found;
  for (const auto& [process, own] : process_times) found = std::max(found, own);
  return found;
}

db::Statement query_selected(const Analysis& analysis, const Measured& measured,
                             std::string_view sql) {
  std::string ids;
  std::optional<db::ProcessId> last;
  for (const Thread& thread : measured.run.threads) {
    if (thread.process == last) continue;
    ids += fmt::format("{}{}", last ? "," : "", static_cast<std::int64_t>(thread.process));
    last = thread.process;
  }
  return analysis.profile.database().query(
      fmt::format("WITH selected AS (SELECT id FROM process WHERE id IN ({})) {}", ids, sql));
}

std::vector<Work> load_calls(const Analysis& analysis, const Measured& measured) {
  db::Statement select =
      query_selected(analysis, measured,
                     "SELECT process_id, name, error, calls, time, time * NOT nested "
                     "FROM cuda_call WHERE process_id IN selected");
  Sums sums;
  db::ProcessId process{};
  std::string error;
  for (Work w; select.next(process, w.name, error, w.calls, w.time, w.direct_time); w = {}) {
    if (!error.empty()) w.errors[error] = w.calls;
    sums.add(process, w);
  }
  return sums.ranked();
}

std::vector<Work> load_kernels(const Analysis& analysis, const Measured& measured) {
  db::Statement select = query_selected(
      analysis, measured,
      "SELECT process_id, name, function, path, line, calls, timed_calls, time, min_time, "
      "max_time, graph_calls, grid, block, registers, shared_memory FROM cuda_kernel "
      "LEFT JOIN source_file ON source_file.id = file_id WHERE process_id IN selected");
  Sums sums;
  db::ProcessId process{};
  for (Work w;
       select.next(process, w.name, w.place.function, w.place.file, w.place.line, w.calls,
                   w.timed_calls, w.time, w.min_time, w.max_time, w.graph_calls, w.shape.grid,
                   w.shape.block, w.shape.registers, w.shape.shared_memory);) {
    sums.add(process, w);
  }
  return sums.ranked();
}

std::vector<Work> load_transfers(const Analysis& analysis, const Measured& measured) {
  db::Statement select = query_selected(
      analysis, measured,
      "SELECT process_id, direction, memory, function, path, line, calls, timed_calls, time, "
      "bytes, timed_bytes FROM cuda_transfer "
      "LEFT JOIN source_file ON source_file.id = file_id WHERE process_id IN selected");
  Sums sums;
  db::ProcessId process{};
  for (Work w; select.next(process, w.name, w.detail, w.place.function, w.place.file, w.place.line,
                           w.calls, w.timed_calls, w.time, w.bytes, w.timed_bytes);) {
    sums.add(process, w);
  }
  return sums.ranked();
}

std::vector<Work> load_ranges(const Analysis& analysis, const Measured& measured) {
  db::Statement select =
      query_selected(analysis, measured,
                     "SELECT process_id, name, domain, calls, time, min_time, max_time "
                     "FROM nvtx_range WHERE process_id IN selected");
  Sums sums;
  db::ProcessId process{};
  for (Work w; select.next(process, w.name, w.detail, w.calls, w.time, w.min_time, w.max_time);) {
    sums.add(process, w);
  }
  return sums.ranked();
}

}  // namespace nestprof::aggregate::cuda
