// The page of a generated profile with 10,000 loops and 4,096 threads. measure.js says how.

#include <benchmark/benchmark.h>

#include <nlohmann/json.hpp>

#include "tests/support/shell.h"

namespace nestprof::test {
namespace {

constexpr double kMostMegabytes = 10;
constexpr double kMostSeconds = 2;

void LargePage(benchmark::State& state) {
  nlohmann::json figures;
  while (state.KeepRunning()) {
    figures = nlohmann::json::parse(must(
        NESTPROF_SOURCE_DIR,
        "NESTPROF_BUILD_DIR=" + quote(NESTPROF_BUILD_DIR) + " node tests/bench/page/measure.js"));
  }
  for (const auto& [name, value] : figures.items()) state.counters[name] = value.get<double>();
  if (figures.at("megabytes") >= kMostMegabytes || figures.at("usable_s") >= kMostSeconds) {
    state.SkipWithError(("too large or too slow: " + figures.dump()).c_str());
  }
}

BENCHMARK(LargePage)->Iterations(1)->Unit(benchmark::kSecond);

}  // namespace
}  // namespace nestprof::test
