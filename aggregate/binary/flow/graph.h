#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace nestprof::binary {

using Node = std::size_t;

struct Graph {
  explicit Graph(std::size_t size = 0) : successors(size), predecessors(size) {}

  std::size_t size() const { return successors.size(); }

  void link(Node from, Node to) {
    if (std::ranges::find(successors[from], to) != successors[from].end()) return;
    successors[from].push_back(to);
    predecessors[to].push_back(from);
  }

  std::vector<bool> reached_from(Node start) const {
    std::vector<bool> reached(size());
    for (std::vector<Node> pending{start}; !pending.empty();) {
      const Node node = pending.back();
      pending.pop_back();
      if (node >= size() || reached[node]) continue;
      reached[node] = true;
      pending.insert(pending.end(), successors[node].begin(), successors[node].end());
    }
    return reached;
  }

  std::vector<std::vector<Node>> successors;
  std::vector<std::vector<Node>> predecessors;
};

}  // namespace nestprof::binary
