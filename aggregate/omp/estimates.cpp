#include "aggregate/omp/estimates.h"

namespace nestprof::aggregate::omp {
namespace {

constexpr Duration kSlack = std::chrono::milliseconds(50);

}  // namespace

bool missed_long_calls(const Regions& regions, const Process& process, Computing& computing) {
  const Thread& primary = *process.primary;
  // Truncated stacks count as in regions, wherever they were.
  return process.is_estimated && primary.truncated_samples * 10 <= primary.load.samples &&
         computing.of(primary).in_regions - primary.load.cpu_time / 10 >
             2 * regions.work_of(primary) + kSlack;
}

bool multiplied_long_calls(const Run& run, const Process& process) {
  return process.is_estimated && process.split.total() > collected_time(run) * 5 / 4 + kSlack;
}

}  // namespace nestprof::aggregate::omp
