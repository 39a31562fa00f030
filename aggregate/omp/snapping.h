#pragma once

#include <span>

#include "aggregate/omp/directives.h"

namespace nestprof::aggregate::omp {

// A call to the runtime.
struct Call {
  wire::Construct construct{};
  int line = 0;                          // as the line table has it
  const Directive* directive = nullptr;  // null if none fits
};

// Gives each call its directive. The calls are those of one machine-code function, in the order
// of their addresses.
//
// Clang puts a call on its directive's line. GCC puts a loop's barrier somewhere in the loop, and
// gives the calls for `single`, `sections` and `task` no line, so that they seem to be a part of
// whatever came before them.
void snap(std::span<Call> calls, std::span<const Directive> directives);

// The last directive from line `first` to `last` that could make such a call, or null.
const Directive* last_between(wire::Construct call, int first, int last,
                              std::span<const Directive> directives);

}  // namespace nestprof::aggregate::omp
