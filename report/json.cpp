#include <nlohmann/json.hpp>
#include <ostream>
#include <utility>

#include "report/formats.h"

namespace nestprof::report {
namespace {

using nlohmann::json;

// In ASCII, so that no control character reaches a terminal. A number that is not finite is null.
std::string dump(const json& value) {
  return value.dump(-1, ' ', true, json::error_handler_t::replace);
}

struct ToJson {
  json operator()(std::monostate) const { return nullptr; }
  json operator()(const auto& known) const { return known; }
};

// A row to a line, so that a large table is never held twice.
void write_table(std::ostream& out, const Table& table) {
  std::vector<std::string> keys;
  keys.reserve(table.columns.size());
  for (const Column& column : table.columns) keys.push_back(dump(column.key));
  out << '[';
  for (const Row& row : table.rows) {
    out << (&row == &table.rows.front() ? "\n" : ",\n") << '{';
    const char* comma = table.has_runs ? "," : "";
    if (table.has_runs) out << "\"run\":" << row.run;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (is_label(table.columns[i].shown)) continue;
      out << std::exchange(comma, ",") << keys[i] << ':'
          << dump(std::visit(ToJson{}, row.cells.at(i)));
    }
    out << '}';
  }
  out << (table.rows.empty() ? "]" : "\n]");
}

}  // namespace

void write_json(std::ostream& out, const Document& document) {
  if (document.tables.size() == 1) {
    write_table(out, document.tables.front());
  } else {
    out << '{';
    for (const Table& table : document.tables) {
      out << (&table == &document.tables.front() ? "\n" : ",\n") << dump(table.name) << ':';
      write_table(out, table);
    }
    out << "\n}";
  }
  out << '\n';
}

}  // namespace nestprof::report
