#include "aggregate/data/rows.h"

#include <fmt/core.h>

#include <map>
#include <set>

namespace nestprof::aggregate::data {
namespace {

template <typename T>
std::optional<T> sum_of_known(const std::vector<Share>& shares, std::optional<T> Share::*figure) {
  std::optional<T> total;
  for (const Share& share : shares) {
    if (const std::optional<T>& value = share.*figure) total = total.value_or(T{}) + *value;
  }
  return total;
}

}  // namespace

std::string Subject::place() const {
  if (!line) return site;
  return fmt::format("{}:{}", file.substr(file.rfind('/') + 1), *line);
}

Count Share::bytes_moved() const {
  if (!bytes_to_device || !bytes_to_host) return std::nullopt;
  return *bytes_to_device + *bytes_to_host;
}

Count DataRow::sum(Count Share::*figure) const { return sum_of_known(shares, figure); }

std::optional<Duration> DataRow::time() const { return sum_of_known(shares, &Share::time); }

std::int64_t DataRow::bytes_moved() const {
  return sum(&Share::bytes_to_device).value_or(0) + sum(&Share::bytes_to_host).value_or(0);
}

Count DataRow::bytes_requested() const {
  const auto is_known = [](const Share& share) { return share.bytes_requested.has_value(); };
  return std::ranges::all_of(shares, is_known) ? sum(&Share::bytes_requested) : std::nullopt;
}

std::vector<DataRow> read_rows(const db::Profile& profile, const Run& run) {
  std::set<db::ProcessId> processes;
  for (const Thread& thread : run.threads) processes.insert(thread.process);

  db::Statement select = profile.database().prepare(
      "SELECT file, line, site, directive, clause, variable, section, simulated, implicit, "
      "coalesce((SELECT ended FROM logged_process WHERE process_id = ?1), "
      "(SELECT fate = 'exited' FROM process WHERE id = ?1)), calls, bytes_requested, "
      "bytes_to_device, bytes_to_host, bytes_overhead, copies, allocations, most_repeats, "
      "bytes_repeated, live_mappings, live_bytes, time, frees "
      "FROM _process_data WHERE process_id = ?1");
  std::map<Subject, DataRow> by_subject;
  for (const db::ProcessId process : processes) {
    select.with(process);
    Subject key;
    std::optional<bool> implicit;
    Share s;
    while (select.next(key.file, key.line, key.site, key.directive, key.clause, key.variable,
                       key.section, key.simulated, implicit, s.exited, s.calls, s.bytes_requested,
                       s.bytes_to_device, s.bytes_to_host, s.bytes_overhead, s.copies,
                       s.allocations, s.most_repeats, s.bytes_repeated, s.live_mappings,
                       s.live_bytes, s.time, s.frees)) {
      DataRow& row = by_subject.try_emplace(key, DataRow{.subject = key}).first->second;
      row.implicit = std::max(row.implicit, implicit);
      row.logged = run.is_imported();
      row.shares.push_back(s);
    }
  }

  std::vector<DataRow> rows;
  rows.reserve(by_subject.size());
  for (auto& [subject, row] : by_subject) rows.push_back(std::move(row));
  std::ranges::stable_sort(rows, std::greater{}, &DataRow::bytes_moved);
  return rows;
}

}  // namespace nestprof::aggregate::data
