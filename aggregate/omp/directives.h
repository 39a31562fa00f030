#pragma once

#include <string>
#include <vector>

#include "inject/accounts/openmp.h"

namespace nestprof::aggregate::omp {

// An OpenMP directive as it is written. Lines count from 1.
struct Directive {
  wire::Construct construct{};
  int line = 0;
  int head_last = 0;         // the last of its continuation lines
  int last = 0;              // of the code that it governs
  bool is_combined = false;  // a `parallel` with a loop or sections
  bool is_nowait = false;
  wire::Schedule schedule = wire::Schedule::kUnknown;  // as its clause has it

  bool heads(int at) const { return line <= at && at <= head_last; }
  bool encloses(int at) const { return line <= at && at <= last; }
};

// In the order of their lines. The file's name tells the language.
std::vector<Directive> scan_directives(const std::string& path,
                                       const std::vector<std::string>& lines);

}  // namespace nestprof::aggregate::omp
