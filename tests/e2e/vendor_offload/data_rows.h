#pragma once

#include <fmt/core.h>

#include "tests/e2e/job.h"

namespace nestprof::test {

// Each row of a line as "variable directive clause: calls requested to_device to_host overhead".
inline std::vector<std::string> rows_at(const JsonTable& data, const std::string& line) {
  std::vector<std::string> rows;
  for (const JsonRow& row : where(data, "line", line)) {
    rows.push_back(fmt::format("{} {} {}: {} {} {} {} {}", row.text("variable"),
                               row.text("directive"), row.text("clause"), row.text("calls"),
                               row.text("bytes_requested"), row.text("bytes_to_device"),
                               row.text("bytes_to_host"), row.text("bytes_overhead")));
  }
  return rows;
}

// As a runtime would count them: "bytes up, with overhead; bytes down".
inline std::string totals(const JsonTable& data) {
  return fmt::format("{} {}\n", sum(data, "bytes_to_device") + sum(data, "bytes_overhead"),
                     sum(data, "bytes_to_host"));
}

// Each as "kind variable line".
inline std::vector<std::string> listed(const JsonTable& findings) {
  std::vector<std::string> rows;
  for (const JsonRow& row : findings) {
    rows.push_back(row.text("kind") + " " + row.text("variable") + " " + row.text("line"));
  }
  return rows;
}

}  // namespace nestprof::test
