#pragma once

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/e2e/job.h"

namespace nestprof::test {

inline bool kernel_counts(std::uint32_t type, std::uint64_t config) {
  perf_event_attr event{.type = type, .size = sizeof event, .config = config, .exclude_kernel = 1};
  const auto descriptor = static_cast<int>(syscall(SYS_perf_event_open, &event, 0, -1, -1, 0));
  return descriptor >= 0 && close(descriptor) == 0;
}

inline bool has_pmu() { return kernel_counts(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS); }

class CountingJob : public Job {
 protected:
  void SetUp() override {
    if (!kernel_counts(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS)) {
      GTEST_SKIP() << "this kernel refuses perf events";
    }
  }

  // `events` may be followed by more options.
  static std::string counting(const std::string& events, const std::string& command,
                              const std::string& launcher = "") {
    return "PATH=$BUILD/tests/e2e/counters:$PATH; " + launcher +
           " nestprof run -o job.db --counters " + events + " -- " + command;
  }
};

}  // namespace nestprof::test
