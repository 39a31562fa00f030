#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "db/log/offload.h"
#include "db/log/stacks.h"
#include "db/log/stated.h"
#include "db/types.h"

// What a parser gets out of another tool's output, on its way into a profile.
namespace nestprof::db::log {

struct Notice {
  std::string kind;
  std::string message;
};

struct Run {
  std::variant<Offload, Stated, Stacks> content;
  std::string label;  // the log's own name for the run, if it has one
  std::optional<Duration> elapsed;
  std::string incomplete;  // why, as a clause; empty if the log is whole
  std::vector<Notice> notices;

  // The reader fills in the rest.
  std::string format;
  std::string source;      // the file's name
  std::int64_t lines = 0;  // that are not blank
  std::int64_t unknown_lines = 0;
};

}  // namespace nestprof::db::log
