// The line table alone misleads: optimisers drop the line of a `DO`, give a branch the line of
// whatever came before it, and fill a loop with inlined code. So each instruction votes for every
// loop statement around its line and around the calls that it was inlined into. The winner is the
// innermost that holds the loop's own tests and enough of the votes.

#include "aggregate/binary/loop_origins.h"

namespace nestprof::binary {
namespace {

// A loop statement or, where the source cannot tell, a whole function.
struct Site {
  const Statement* statement = nullptr;
  const Scope* scope = nullptr;  // only without a statement

  friend auto operator<=>(const Site&, const Site&) = default;
};

struct Vote {
  Site site;
  Position position;  // of the instruction, at the site's inline level

  bool on_control() const {
    return site.statement != nullptr && site.statement->is_control(position.line);
  }
};

using Ballot = std::vector<Vote>;  // innermost first

const Vote* vote_for(const Ballot& ballot, Site site) {
  const auto found = std::ranges::find(ballot, site, &Vote::site);
  return found != ballot.end() ? &*found : nullptr;
}

class OriginFinder {
 public:
  OriginFinder(const FlowGraph& flow, const std::vector<GraphLoop>& loops,
               const std::vector<Position>& positions, SourceFiles& sources)
      : flow_(flow),
        loops_(loops),
        positions_(positions),
        sources_(sources),
        found_(loops.size()) {}

  std::vector<Origin> run() {
    for (std::size_t i = loops_.size(); i-- > 0;) {  // inner loops first
      found_[i].tests = tests_of(loops_[i]);
      found_[i].candidates = candidates_for(i);
      separate_from_children(i);
      if (const auto parent = loops_[i].parent) found_[*parent].children.push_back(i);
    }
    std::vector<Origin> origins;
    for (std::size_t i = 0; i < loops_.size(); ++i) origins.push_back(origin_of(i));
    return origins;
  }

 private:
  struct Finding {
    std::vector<Node> tests;
    std::vector<Site> candidates;  // the choice first, then the sites around it
    std::vector<std::size_t> children;
    int levels = 1;  // how many loops deep the machine code of its statement goes from here

    Site site() const { return candidates.empty() ? Site{} : candidates.front(); }
  };

  const Ballot& ballot(Node node) {
    const auto [entry, added] = ballots_.try_emplace(positions_[node]);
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

  bool in_a_statement(Node node) {
    return !ballot(node).empty() && ballot(node).front().site.statement != nullptr;
  }

  // The branches that end or repeat the loop, or failing those all of its own instructions.
  std::vector<Node> tests_of(const GraphLoop& loop) {
    const auto decides = [&](Node next) { return next == loop.header || !loop.contains(next); };
    std::vector<Node> tests;
    std::vector<Node> known;
    for (const Node node : loop.own) {
      if (ballot(node).empty() || flow_.code[node].padding) continue;
      known.push_back(node);
      if (flow_.code[node].flow == Flow::branch &&
          std::ranges::any_of(flow_.graph.successors[node], decides)) {
        tests.push_back(node);
      }
    }
    return tests.empty() ? known : tests;
  }

  std::size_t count_votes(const std::vector<Node>& nodes, Site site) {
    return std::ranges::count_if(nodes, [&](Node n) { return vote_for(ballot(n), site); });
  }

  bool any_on_control(const std::vector<Node>& nodes, Site site) {
    return std::ranges::any_of(nodes, [&](Node node) {
      const Vote* vote = vote_for(ballot(node), site);
      return vote != nullptr && vote->on_control();
    });
  }

  // Compilers give some instructions the line of a declaration or of a parallel region. Those
  // are in no loop statement, and do not count against one.
  std::vector<Node> voters(const std::vector<Node>& nodes, Site site) {
    std::vector<Node> kept;
    std::ranges::copy_if(nodes, std::back_inserter(kept), [&](Node node) {
      const Ballot& votes = ballot(node);
      return site.statement != nullptr ? votes.size() > 1 || in_a_statement(node) : !votes.empty();
    });
    return kept;
  }

  // A branch can have the line of a loop that it has nothing to do with.
  std::vector<Node> without_strays(const std::vector<Node>& tests, const std::vector<Node>& nodes) {
    std::map<Site, std::size_t> counts;
    for (const Node node : nodes) {
      for (const Vote& vote : ballot(node)) ++counts[vote.site];
    }
    std::vector<Node> kept;
    std::ranges::copy_if(tests, std::back_inserter(kept), [&](Node test) {
      return !in_a_statement(test) || counts[ballot(test).front().site] * 5 > nodes.size();
    });
    return kept;
  }

  // Only interchange puts a loop inside one that it was written around, and that shows in the
  // tests. It never happens to a loop that OpenMP shares.
  bool holds_children(std::size_t index, Site site, bool confirmed) const {
    return std::ranges::all_of(found_[index].children, [&](std::size_t child) {
      const Finding& inner = found_[child];
      const Statement* statement = inner.site().statement;
      return statement == nullptr || std::ranges::count(inner.candidates, site) > 0 ||
             (confirmed && !statement->shared);
    });
  }

  bool qualifies(std::size_t index, Site site, const std::vector<Node>& all_tests) {
    const auto tests = voters(all_tests, site);
    if (count_votes(tests, site) < tests.size()) return false;
    const auto& nodes = loops_[index].nodes;
    const bool confirmed = any_on_control(tests, site) && !site.statement->array;
    if (!holds_children(index, site, confirmed)) return false;
    const std::size_t votes = count_votes(nodes, site);
    return votes * (confirmed ? 5 : 2) > voters(nodes, site).size() &&
           (confirmed || votes * 5 > nodes.size() || site.statement == nullptr);
  }

  // The longest chain of qualifying sites that any instruction is in.
  std::vector<Site> candidates_for(std::size_t index) {
    const auto& nodes = loops_[index].nodes;
    const auto tests = without_strays(found_[index].tests, nodes);
    std::vector<Site> best;
    std::map<Site, bool> verdicts;
    for (const Node node : nodes) {
      std::vector<Site> sites;
      for (const Vote& vote : ballot(node)) {
        const auto [verdict, added] = verdicts.try_emplace(vote.site);
        if (added) verdict->second = qualifies(index, vote.site, tests);
        if (verdict->second && std::ranges::count(sites, vote.site) == 0) sites.push_back(vote.site);
      }
      if (sites.size() > best.size()) best = std::move(sites);
    }
    return best;
  }

  // Whether a loop that points to the same statement as its child is really the one around it.
  bool belongs_further_out(std::size_t index) {
    const Finding& finding = found_[index];
    if (finding.candidates.size() < 2 || finding.candidates[1].statement == nullptr) return false;
    const Statement& statement = *finding.site().statement;
    const Site next = finding.candidates[1];
    if (statement.array) {
      return statement.rank > 0 || (next.statement->shared && !loops_[index].parent);
    }
    // gfortran gives a shared loop no line at all. A `while`, though, often has two headers.
    if (next.statement->shared && (statement.counted || !loops_[index].parent)) return true;
    return !any_on_control(finding.tests, finding.site()) && any_on_control(loops_[index].own, next);
  }

  // A loop and one inside it may both point to one statement. That is right for OpenMP's loop over
  // chunks and for an array of several dimensions. Otherwise one of them lost its own line.
  void separate_from_children(std::size_t index) {
    Finding& outer = found_[index];
    const Statement* statement = outer.site().statement;
    if (statement == nullptr || statement->shared) return;
    for (const std::size_t child : outer.children) {
      if (found_[child].site() != outer.site()) continue;
      outer.levels = std::max(outer.levels, found_[child].levels + 1);
    }
    if (outer.levels <= std::max(statement->rank, 1)) return;
    if (belongs_further_out(index)) {
      outer.candidates.erase(outer.candidates.begin());
      outer.levels = 1;
    } else if (!statement->array) {
      disown_unconfirmed_children(outer);
    }
  }

  // An inner loop that shows nothing of the statement comes from a `goto` or a macro within it.
  void disown_unconfirmed_children(const Finding& outer) {
    const Site site = outer.site();
    for (const std::size_t child : outer.children) {
      Finding& inner = found_[child];
      if (inner.site() != site || any_on_control(loops_[child].nodes, site)) continue;
      inner.candidates.clear();
    }
  }

  // Without a statement: the first line among the tests, at the deepest level that holds them all.
  Position guess_position(std::size_t index) {
    const Finding& finding = found_[index];
    std::map<const Scope*, std::pair<std::size_t, Position>> levels;
    for (const Node test : finding.tests) {
      for (const Position* at = &positions_[test]; at != nullptr; at = caller_of(*at)) {
        auto& [count, first] = levels[at->scope];
        if (at->line != 0 && (first.line == 0 || at->line < first.line)) first = *at;
        ++count;
      }
    }
    if (finding.tests.empty()) return {};
    const Scope* chosen = finding.site().scope;
    const bool unreadable = !finding.candidates.empty() && levels.contains(chosen) &&
                            levels[chosen].second.line != 0 &&
                            !sources_.look(*levels[chosen].second.file).usable();
    if (unreadable) return levels[chosen].second;
    for (const Position* at = &positions_[finding.tests.front()]; at != nullptr;
         at = caller_of(*at)) {
      if (levels[at->scope].first == finding.tests.size()) return levels[at->scope].second;
    }
    return {};
  }

  Origin origin_of(std::size_t index) {
    const Site site = found_[index].site();
    if (site.statement == nullptr) return {guess_position(index)};
    // gcc leaves some instructions out of the ranges of their scope, so the majority decides.
    std::map<const Scope*, int> counts;
    Origin origin{.statement = site.statement};
    int most = 0;
    for (const Node node : loops_[index].nodes) {
      const Vote* vote = vote_for(ballot(node), site);
      if (vote == nullptr || ++counts[vote->position.scope] <= most) continue;
      ++most;
      origin.position = {vote->position.scope, vote->position.file, site.statement->line};
    }
    return origin;
  }

  const FlowGraph& flow_;
  const std::vector<GraphLoop>& loops_;
  const std::vector<Position>& positions_;
  SourceFiles& sources_;
  std::vector<Finding> found_;
  std::map<Position, Ballot> ballots_;
};

}  // namespace

std::vector<Origin> find_origins(const FlowGraph& flow, const std::vector<GraphLoop>& loops,
                                 const std::vector<Position>& positions, SourceFiles& sources) {
  return OriginFinder(flow, loops, positions, sources).run();
}

}  // namespace nestprof::binary
