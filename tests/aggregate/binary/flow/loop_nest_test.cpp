#include "aggregate/binary/flow/loop_nest.h"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

namespace nestprof::binary {
namespace {

Graph random_graph(unsigned seed) {
  std::mt19937 random(seed);
  Graph graph(1 + random() % 12);
  for (Node node = 0; node < graph.size(); ++node) {
    if (node + 1 < graph.size() && random() % 5 != 0) graph.link(node, node + 1);
    if (random() % 2 == 0) graph.link(node, random() % graph.size());
  }
  return graph;
}

// The nodes on paths from `start` that do not touch `avoided`.
std::set<Node> reach(const Graph& graph, Node start, Node avoided = SIZE_MAX) {
  std::set<Node> seen;
  if (start != avoided) seen.insert(start);
  for (std::size_t round = 0; round < graph.size(); ++round) {
    for (const Node node : seen) {
      for (const Node next : graph.successors[node]) {
        if (next != avoided) seen.insert(next);
      }
    }
  }
  return seen;
}

// By the textbook: an edge to a dominator, and all that reaches it without passing the dominator.
std::map<Node, std::set<Node>> natural_loops(const Graph& graph) {
  std::map<Node, std::set<Node>> loops;
  const auto reached = reach(graph, 0);
  for (const Node latch : reached) {
    for (const Node header : graph.successors[latch]) {
      if (reach(graph, 0, header).contains(latch)) continue;
      loops[header].insert(header);
      for (const Node node : reached) {
        if (reach(graph, node, header).contains(latch)) loops[header].insert(node);
      }
    }
  }
  return loops;
}

TEST(LoopNest, HasExactlyTheNaturalLoopsAsItsReducibleOnes) {
  for (unsigned seed = 0; seed < 1000; ++seed) {
    const Graph graph = random_graph(seed);
    std::map<Node, std::set<Node>> found;
    for (const GraphLoop& loop : find_loops(graph, 0)) {
      if (!loop.irreducible) found[loop.header].insert(loop.nodes.begin(), loop.nodes.end());
    }
    ASSERT_EQ(found, natural_loops(graph)) << "seed " << seed;
  }
}

TEST(LoopNest, GivesEachNodeOnACycleToOneLoopWithinItsParent) {
  int irreducible = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    const Graph graph = random_graph(seed);
    const auto loops = find_loops(graph, 0);
    std::multiset<Node> owned;
    for (std::size_t i = 0; i < loops.size(); ++i) {
      owned.insert(loops[i].own.begin(), loops[i].own.end());
      irreducible += loops[i].irreducible ? 1 : 0;
      if (const auto parent = loops[i].parent) {
        ASSERT_LT(*parent, i);
        ASSERT_EQ(loops[i].depth, loops[*parent].depth + 1);
        ASSERT_TRUE(std::ranges::includes(loops[*parent].nodes, loops[i].nodes));
      }
    }
    std::multiset<Node> cyclic;
    for (const Node node : reach(graph, 0)) {
      const auto returns = [&](Node next) { return reach(graph, next).contains(node); };
      if (std::ranges::any_of(graph.successors[node], returns)) cyclic.insert(node);
    }
    ASSERT_EQ(owned, cyclic) << "seed " << seed;
  }
  EXPECT_GT(irreducible, 20);
}

}  // namespace
}  // namespace nestprof::binary
