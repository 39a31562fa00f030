#pragma once

#include <optional>
#include <vector>

#include "aggregate/binary/flow/graph.h"

namespace nestprof::binary {

struct GraphLoop {
  Node header = 0;                    // the first of its entries
  std::optional<std::size_t> parent;  // an earlier index
  int depth = 1;
  bool irreducible = false;  // it has several entries
  std::vector<Node> nodes;   // in order, with those of its inner loops
  std::vector<Node> own;     // in order, without them

  bool contains(Node node) const { return std::ranges::binary_search(nodes, node); }
};

// The loops that `entry` reaches, in depth-first order. The reducible ones are exactly the natural
// loops, one to a header.
std::vector<GraphLoop> find_loops(const Graph& graph, Node entry);

}  // namespace nestprof::binary
