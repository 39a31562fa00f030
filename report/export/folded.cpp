#include "report/export/folded.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ostream>

#include "report/printable.h"

namespace nestprof::report {
namespace {

std::size_t index_of(const Table& table, std::string_view key) {
  return std::ranges::find(table.columns, key, &Column::key) - table.columns.begin();
}

// The format has no escapes.
std::string frame_text(const Value& name) {
  const auto* known = std::get_if<std::string>(&name);
  std::string text = known == nullptr ? "[unknown]" : printable_line(*known);
  std::replace(text.begin(), text.end(), ';', ',');
  // flamegraph.pl would take a number at the end for the first count of a differential graph.
  const std::size_t before_number = text.find_last_not_of("0123456789.");
  if (before_number != std::string::npos && text[before_number] == ' ') text[before_number] = '_';
  return text;
}

}  // namespace

void write_folded(std::ostream& out, const Table& calls) {
  const std::size_t name = index_of(calls, "name");
  const std::size_t time = index_of(calls, "time");
  const bool names_runs = !calls.rows.empty() && calls.rows.front().run != calls.rows.back().run;
  std::string path;
  std::vector<std::size_t> lengths;  // of each row's path, with which those below it begin
  double owed = 0;                   // what rounding has left out, so that the lines add up
  for (const Row& row : calls.rows) {
    if (row.parent) {
      path.resize(lengths.at(*row.parent));
      path += ';';
    } else {
      path = names_runs ? fmt::format("run_{};", row.run) : "";
    }
    path += frame_text(row.cells.at(name));
    lengths.push_back(path.size());

    // A counted run has samples in the place of times.
    const auto* own_time = std::get_if<double>(&row.cells.at(time));
    const double own =
        own_time != nullptr
            ? *own_time * 1e6
            : static_cast<double>(std::get<std::int64_t>(row.cells.at(index_of(calls, "samples"))));
    const std::int64_t count = std::llround(owed + own);
    owed += own;
    if (own == 0 || count <= 0) continue;
    owed -= static_cast<double>(count);
    out << path << ' ' << count << '\n';
  }
}

}  // namespace nestprof::report
