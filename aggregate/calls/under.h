#pragma once

#include <string>
#include <vector>

#include "aggregate/calls/tree.h"
#include "aggregate/tables/measure.h"

namespace nestprof::aggregate::calls {

// Tells which nodes are a function or lie below it. Every node does if no function is named.
// Letter case, template arguments and a clone's suffix need not be given.
class Below {
 public:
  Below(const CallTree& tree, std::string function) : tree_(tree), function_(std::move(function)) {}

  bool holds(NodeId node);

 private:
  const CallTree& tree_;
  std::string function_;
  std::vector<bool> below_;  // by node, as far as asked for
};

// Applies Run::under: fills `selected`, and takes all other time out of the threads' loads.
// Throws Error if no run has a sample below that function.
void narrow_to_function(const db::Profile& profile, std::vector<Measured>& runs);

}  // namespace nestprof::aggregate::calls
