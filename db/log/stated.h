#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "db/figures.h"

namespace nestprof::db::log {

// The rows of another profiler, with the figures that it stated. An empty string is unknown.
struct Stated {
  struct Row {
    std::string name;
    std::string module;
    std::string file;
    std::optional<int> line_first;
    std::optional<int> line_last;
    // An earlier row; a function has none. Where the loop around it is unknown, its function.
    std::optional<std::size_t> parent;
    std::optional<int> depth;
    Figures figures;
    std::string categories;
    std::string compile_options;
    std::string function_id;  // the profiler's own, which tells namesakes apart
  };

  std::vector<Row> rows;
  bool is_of_one_thread = false;
};

}  // namespace nestprof::db::log
