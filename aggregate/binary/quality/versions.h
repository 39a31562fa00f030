#pragma once

#include <functional>

#include "aggregate/binary/binary.h"
#include "aggregate/binary/quality/body.h"

namespace nestprof::binary {

// What the debug information says of a function's loops, each given by its index.
struct Provenance {
  // Whether two loops come from one statement, in one inlined copy of its function.
  std::function<bool(std::size_t, std::size_t)> same_statement;
  // The line that an instruction has within a loop's statement, or 0.
  std::function<int(std::size_t, Node)> line_within;
};

// Sets `version` and `unrolled_remainder` of loops that have been assessed.
void tell_versions(const Code& code, const StackFrame& frame, const std::vector<GraphLoop>& nest,
                   const Provenance& provenance, std::vector<Loop>& loops);

}  // namespace nestprof::binary
