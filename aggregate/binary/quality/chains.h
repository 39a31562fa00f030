#pragma once

#include "aggregate/binary/quality/iteration.h"

namespace nestprof::binary {

// Instructions that compute a value from its own value of an earlier iteration.
struct Chain {
  Cause cause = Cause::kRecurrence;  // or kReduction
  std::vector<Node> nodes;
};

// Without counters, integer reductions, which compilers vectorise freely, and chains through
// instructions whose operands are not known in full.
std::vector<Chain> find_chains(const Body& body, const Iteration& iteration);

}  // namespace nestprof::binary
