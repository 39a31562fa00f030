// What an empty parallel region costs under nestprof, over its bare cost. It needs idle cores.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <string>
#include <vector>

#include "tests/support/scratch.h"
#include "tests/support/shell.h"

namespace nestprof::test {
namespace {

constexpr int kRounds = 21;

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

// Each profiled run is divided by the bare run just before it, so that drift cancels.
void EmptyRegion(benchmark::State& state, const std::string& compiler, const std::string& options) {
  const Scratch folder;
  const auto nanoseconds = [&](const std::string& prefix) {
    return std::stod(must(folder.path(), "OMP_PROC_BIND=true OMP_WAIT_POLICY=active " + prefix +
                                             "'" NESTPROF_BUILD_DIR "/tests/bench/empty_regions_" +
                                             compiler + "'"));
  };
  std::vector<double> bare;
  std::vector<double> ratios;
  while (state.KeepRunning()) {
    bare.push_back(nanoseconds(""));
    ratios.push_back(nanoseconds("nestprof run --force --quiet --no-merge " + options + " -- ") /
                     bare.back());
  }
  state.counters["bare_ns"] = median(bare);
  state.counters["ratio"] = median(ratios);
}

BENCHMARK_CAPTURE(EmptyRegion, libgomp, "gcc", "")->Iterations(kRounds)->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(EmptyRegion, libomp, "clang", "")->Iterations(kRounds)->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(EmptyRegion, libgomp_traced, "gcc", "--trace")
    ->Iterations(kRounds)
    ->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(EmptyRegion, libomp_traced, "clang", "--trace")
    ->Iterations(kRounds)
    ->Unit(benchmark::kSecond);

}  // namespace
}  // namespace nestprof::test
