#pragma once

#include <cstdint>
#include <optional>

namespace nestprof::db {

// What another profiler stated of a function or a loop, in seconds and percent.
struct Figures {
  std::optional<double> coverage;
  std::optional<double> max_time;
  std::optional<double> wall_time;
  std::optional<std::int64_t> threads;
  std::optional<double> dev_coverage;
  std::optional<double> dev_wall;

  bool operator==(const Figures&) const = default;
};

}  // namespace nestprof::db
