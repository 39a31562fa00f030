#include "aggregate/imported/recorded.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "aggregate/page/cells.h"

namespace nestprof::aggregate::imported {
namespace {

using Bases = std::map<int, Basis>;  // of the imported runs, by number

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) > 0;
}

bool has_rows(std::string_view table, Basis basis) {
  if (is_among(table, {"hosts", "libraries", "categories"})) return false;
  return basis == Basis::kCounts || !is_among(table, {"threads", "loop-threads"});
}

bool is_recorded(std::string_view table, const Column& column, Basis basis) {
  const std::string& key = column.key;
  if (table == "summary") {
    if (is_among(key,
                 {"profiled_time", "cpu_time", "hosts", "lost_samples", "truncated_samples"})) {
      return false;
    }
    if (is_among(key, {"threads", "samples"})) return basis == Basis::kCounts;
  }
  if (basis != Basis::kCounts) return true;
  // States are no random sample, so they have no sampling error.
  return column.unit != Unit::kSeconds &&
         !is_among(key, {"pid", "lost_samples", "coverage_error", "categories"});
}

// The trees have times alone, and a counted stack has one second of it.
void add_counts(Table& table, const Bases& bases, std::string_view time_key, Column column) {
  const page::Cells time(table, time_key);
  table.columns.push_back(std::move(column));
  for (Row& row : table.rows) {
    const auto found = bases.find(row.run);
    const bool is_counted = found != bases.end() && found->second == Basis::kCounts;
    Value& count = row.cells.emplace_back();
    if (is_counted) count = std::int64_t{std::llround(time.number(row))};
  }
}

void show_counts(Table& table, const Bases& bases) {
  if (is_among(table.name, {"calls", "callers"})) {
    add_counts(table, bases, "inclusive_time",
               {"inclusive_samples", "Inclusive Samples {run}", "Incl {run}", Unit::kNone,
                Shown::kAlways, "How many counted stacks have this call path."});
    add_counts(table, bases, "time",
               {"samples", "Samples {run}", "", Unit::kNone, Shown::kAlways,
                "How many of them end in the function."});
  }
  for (Column& column : table.columns) {
    if (column.key == "samples") column.shown = Shown::kAlways;
    if (column.short_title.starts_with("CPU")) column.short_title.replace(0, 3, "Share");
  }
  if (table.name != "summary" && table.name != "notices") {
    table.notes.emplace_back(
        "Figures from CIVL are counts of stacks and their shares, not seconds.");
  }
}

void hide_empty_columns(Table& table) {
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    const bool is_empty = std::ranges::all_of(table.rows, [&](const Row& row) {
      return std::holds_alternative<std::monostate>(row.cells[index]);
    });
    Column& column = table.columns[index];
    if (is_empty && !is_label(column.shown)) column.shown = Shown::kData;
  }
}

}  // namespace

Table as_recorded(const Analysis& analysis, Table table) {
  Bases bases;
  for (const Measured& measured : analysis.runs) {
    if (measured.run.is_imported()) bases[measured.run.number] = measured.run.basis;
  }
  if (bases.empty()) return table;

  page::keep_rows(table, [&](const Row& row) {
    return !bases.contains(row.run) || has_rows(table.name, bases.at(row.run));
  });
  const auto is_counted = [&](const Row& row) {
    return bases.contains(row.run) && bases.at(row.run) == Basis::kCounts;
  };
  if (std::ranges::any_of(table.rows, is_counted)) show_counts(table, bases);
  for (Row& row : table.rows) {
    const auto found = bases.find(row.run);
    for (std::size_t index = 0; found != bases.end() && index < row.cells.size(); ++index) {
      if (!is_recorded(table.name, table.columns[index], found->second)) row.cells[index] = {};
    }
  }
  if (bases.size() == analysis.runs.size() && !table.rows.empty()) hide_empty_columns(table);
  return table;
}

}  // namespace nestprof::aggregate::imported
