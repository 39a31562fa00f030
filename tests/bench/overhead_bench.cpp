// How much longer a program takes under nestprof and under perf, with every core busy.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <map>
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
void Slowdown(benchmark::State& state) {
  const Scratch folder;
  const std::string rate = std::to_string(state.range(0));
  const std::string nestprof = "nestprof run --force --quiet --no-merge --rate " + rate;
  std::map<std::string, std::string> prefixes = {
      {"bare", ""}, {"nestprof", nestprof + " -- "}, {"timer", nestprof + " --engine timer -- "}};
  if (shell(folder.path(), "perf --version").status == 0) {
    const std::string perf = "perf record -B --no-bpf-event -e cpu-clock:u -F " + rate;
    prefixes["perf"] = perf + " -- ";
    prefixes["perf_dwarf"] = perf + " --call-graph dwarf -- ";
  }
  const auto seconds = [&](const std::string& prefix) {
    return std::stod(must(folder.path(), "OMP_PROC_BIND=true " + prefix +
                                             "'" NESTPROF_BUILD_DIR
                                             "/tests/programs/fixed_work' 600"));
  };

  std::map<std::string, std::vector<double>> ratios;
  while (state.KeepRunning()) {
    for (const auto& [name, prefix] : prefixes) {
      const double bare = seconds("");
      ratios[name].push_back(seconds(prefix) / bare);
    }
  }
  for (const auto& [name, values] : ratios)
    state.counters[name + "_%"] = 100 * (median(values) - 1);
}

BENCHMARK(Slowdown)->ArgName("rate")->Arg(199)->Arg(1999)->Iterations(kRounds)->Unit(
    benchmark::kSecond);

}  // namespace
}  // namespace nestprof::test
