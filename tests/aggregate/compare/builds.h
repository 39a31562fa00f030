#pragma once

#include <random>

#include "aggregate/compare/judge.h"

// Made-up builds for the tests of aggregate/compare/.
namespace nestprof::aggregate::compare {

// Five runs that lie within 1% of `time`.
inline Series around(double time) {
  return {time, time * 1.01, time * 0.99, time * 1.005, time * 0.995};
}

inline Series noisy(double time, double spread, std::mt19937& random, int runs = 5) {
  std::normal_distribution<double> factor(1, spread);
  Series series(runs);
  for (double& value : series) value = time * factor(random);
  return series;
}

inline Item loop(int line, const Series& time, std::set<std::size_t> parents = {}) {
  return {.kind = Kind::kLoop,
          .function = "solve",
          .file = "solver.c",
          .line = line,
          .time = time,
          .work = time,
          .parents = std::move(parents)};
}

// The run takes as long as the loops together. Its item comes first, so theirs count from 1.
inline Build build_of(const std::vector<Item>& items) {
  Build build{.workers = 1, .step = 1e-4, .items = {Item{}}};
  for (const Item& item : items) {
    if (item.kind == Kind::kLoop) add(build.items[0].time, item.time);
    build.items.push_back(item);
  }
  for (int run = 0; run < std::ssize(build.items[0].time); ++run) build.runs.insert(run);
  build.profiled_time = mean(build.items[0].time);
  return build;
}

}  // namespace nestprof::aggregate::compare
