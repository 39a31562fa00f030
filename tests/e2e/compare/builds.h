#pragma once

#include "tests/e2e/job.h"

namespace nestprof::test {

inline const std::string kSolver = "$SOURCES/../e2e/compare/programs/solver.c";

inline int solver_line(const std::string& marker) {
  return std::stoi(marked_line("../e2e/compare/programs/solver.c", "// " + marker));
}

inline JsonRow loop_at(const JsonTable& rows, int line) {
  return where(where(rows, "kind", "loop"), "line", std::to_string(line)).at(0);
}

// Each build has a folder with its own copy of solver.c, and a profile of that name.
class Builds : public Job {
 protected:
  void build(const std::string& name, const std::string& compiler = "gcc -O2",
             const std::string& edit = "") const {
    must("mkdir " + name + " && cd " + name + " && sed " + quote(edit) + " " + kSolver +
         " >solver.c && " + compiler + " -g solver.c -o solver");
  }

  void profile_in_turns(const std::string& names, int runs = 3) const {
    must("for run in $(seq " + std::to_string(runs) + "); do for name in " + names +
         "; do nestprof run --quiet --rate 999 --append --label $name -o $name.db -- $name/solver; "
         "done; done");
  }
};

}  // namespace nestprof::test
