#include "aggregate/binary/ballots.h"

namespace nestprof::binary {

const Ballot& Ballots::of(Node node) {
  if (by_node_[node] != nullptr) return *by_node_[node];
  const auto [entry, added] = ballots_.try_emplace(positions_[node]);
  by_node_[node] = &entry->second;
  if (!added || positions_[node].line == 0) return entry->second;
  for (const Position* at = &positions_[node]; at != nullptr; at = caller_of(*at)) {
    if (at->line == 0) continue;
    const SourceFile& file = sources_.look(*at->file);
    for (const Statement* loop : file.loops_around(at->line)) {
      entry->second.push_back({{loop}, *at});
    }
    if (!file.usable() || caller_of(*at) == nullptr) {
      entry->second.push_back({{nullptr, at->scope}, *at});
    }
  }
  return entry->second;
}

bool Ballots::in_a_statement(Node node) {
  return !of(node).empty() && of(node).front().site.statement != nullptr;
}

std::size_t Ballots::count(const std::vector<Node>& nodes, Site site) {
  return std::ranges::count_if(nodes, [&](Node n) { return vote_for(of(n), site); });
}

bool Ballots::any_on_control(const std::vector<Node>& nodes, Site site) {
  return std::ranges::any_of(nodes, [&](Node node) {
    const Vote* vote = vote_for(of(node), site);
    return vote != nullptr && vote->on_control();
  });
}

std::vector<Node> Ballots::voters(const std::vector<Node>& nodes, Site site) {
  std::vector<Node> kept;
  std::ranges::copy_if(nodes, std::back_inserter(kept), [&](Node node) {
    const Ballot& votes = of(node);
    return site.statement != nullptr ? votes.size() > 1 || in_a_statement(node) : !votes.empty();
  });
  return kept;
}

std::vector<Node> Ballots::without_strays(const std::vector<Node>& tests,
                                          const std::vector<Node>& nodes) {
  std::map<Site, std::size_t> counts;
  for (const Node node : nodes) {
    for (const Vote& vote : of(node)) ++counts[vote.site];
  }
  std::vector<Node> kept;
  std::ranges::copy_if(tests, std::back_inserter(kept), [&](Node test) {
    return !in_a_statement(test) || counts[of(test).front().site] * 5 > nodes.size();
  });
  return kept;
}

}  // namespace nestprof::binary
