#pragma once

#include "tests/e2e/job.h"

namespace nestprof::test {

// Runs cases of programs/planted.c. The parameter is its compiler: gcc for libgomp, clang for
// libomp.
class Planted : public Job, public testing::WithParamInterface<std::string> {
 protected:
  static std::string program(const std::string& compiler = GetParam()) {
    return "'" NESTPROF_BUILD_DIR "/tests/e2e/omp_tables/planted_" + compiler + "' ";
  }

  static std::string line_of(const std::string& marker) {
    return marked_line("../e2e/omp_tables/programs/planted.c", "// " + marker);
  }

  // Returns what the program printed. `prefix` may set variables, or name a wrapper.
  std::string profile(const std::string& cases, const std::string& prefix = "") const {
    return must("OMP_NUM_THREADS=2 " + prefix + " nestprof run --quiet -o job.db -- " + program() +
                cases);
  }
};

inline std::string compiler_name(const testing::TestParamInfo<std::string>& info) {
  return info.param;
}

}  // namespace nestprof::test
