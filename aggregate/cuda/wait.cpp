#include "aggregate/cuda/wait.h"

#include "aggregate/cuda/work.h"

namespace nestprof::aggregate {

std::optional<Duration> gpu_wait_time(const Analysis& analysis, const Measured& measured) {
  std::optional<Duration> most;
  cuda::query_selected(
      analysis, measured,
      "SELECT max(wait_time) FROM cuda_process WHERE tracing AND process_id IN selected")
      .next(most);
  return most;
}

}  // namespace nestprof::aggregate
