// Versions are told apart by how control passes between them, within one iteration of the loops
// around them both. A remainder can follow its main loop. A fall-back and its main loop exclude
// each other.

#include "aggregate/binary/quality/versions.h"

#include <deque>
#include <set>

#include "aggregate/binary/flow/decode.h"

namespace nestprof::binary {
namespace {

class VersionFinder {
 public:
  VersionFinder(const Code& code, const StackFrame& frame, const std::vector<GraphLoop>& nest,
                const Provenance& provenance, std::vector<Loop>& loops)
      : code_(code), frame_(frame), nest_(nest), provenance_(provenance), loops_(loops) {}

  void run() {
    for (std::size_t i = 0; i < loops_.size(); ++i) {
      if (loops_[i].quality.vectorised) classify(i);
    }
    for (std::size_t i = 0; i < loops_.size(); ++i) {
      if (is_vectorised(i) && version(i) != Version::kRemainder) find_unrolled_remainder(i);
    }
  }

 private:
  bool is_vectorised(std::size_t i) const { return loops_[i].quality.vectorised.value_or(false); }
  Version& version(std::size_t i) { return loops_[i].quality.version; }

  bool leads_to(std::size_t from, std::size_t to) const {
    std::vector<bool> closed(code_.flow.code.size());
    for (auto outer = nest_[from].parent; outer; outer = nest_[*outer].parent) {
      closed[nest_[*outer].header] = nest_[*outer].contains(nest_[to].header);
    }
    for (std::vector<Node> pending{nest_[from].header}; !pending.empty();) {
      const Node node = pending.back();
      pending.pop_back();
      if (node == nest_[to].header) return true;
      if (closed[node]) continue;
      closed[node] = true;
      const auto& next = code_.flow.graph.successors[node];
      pending.insert(pending.end(), next.begin(), next.end());
    }
    return false;
  }

  bool is_narrower(std::size_t i, std::size_t main) const {
    const auto bytes = [&](std::size_t loop) {
      const Quality& quality = loops_[loop].quality;
      return quality.bytes_loaded.value_or(0) + quality.bytes_stored.value_or(0);
    };
    return !is_vectorised(i) || (bytes(i) > 0 && 3 * bytes(i) <= 2 * bytes(main));
  }

  // Comparisons are left out: those that replace branches take other lines.
  std::set<int> lines_of_work(std::size_t i) const {
    std::set<int> lines;
    for (const Node node : nest_[i].own) {
      if (operation_of(code_.elf, code_.flow.code[node]).flops != 0) {
        lines.insert(provenance_.line_within(i, node));
      }
    }
    lines.erase(0);
    return lines;
  }

  // Unswitching also makes copies that exclude each other, but those differ in what they do.
  bool does_the_same(std::size_t i, std::size_t main) const {
    const auto traits = [&](std::size_t loop) {
      const Quality& quality = loops_[loop].quality;
      return std::tuple(quality.calls > 0, quality.element_bits, quality.bytes_stored != 0);
    };
    const std::set<int> own = lines_of_work(i);
    const std::set<int> mains = lines_of_work(main);
    const auto shared = std::ranges::count_if(own, [&](int line) { return mains.contains(line); });
    return traits(i) == traits(main) && 3 * static_cast<std::size_t>(shared) >= 2 * own.size();
  }

  void classify(std::size_t i) {
    std::vector<std::size_t> before;
    std::vector<std::size_t> instead;
    for (std::size_t main = 0; main < loops_.size(); ++main) {
      if (main == i || !is_vectorised(main) || !provenance_.same_statement(i, main) ||
          !is_narrower(i, main)) {
        continue;
      }
      if (leads_to(main, i)) {
        if (nest_[main].parent == nest_[i].parent) before.push_back(main);
      } else if (!is_vectorised(i) && !leads_to(i, main) && does_the_same(i, main)) {
        instead.push_back(main);
      }
    }
    // Where the outer loop was unrolled, a fall-back follows the main loop of the copy before.
    std::erase_if(before, [&](std::size_t earlier) {
      return std::ranges::any_of(instead, [&](std::size_t main) {
        return !is_narrower(main, earlier) && leads_to(earlier, main);
      });
    });
    if (before.empty() && instead.empty()) return;
    version(i) = before.empty() ? Version::kFallback : Version::kRemainder;
    for (const std::size_t main : before.empty() ? instead : before) {
      if (version(main) == Version::kPlain) version(main) = Version::kMain;
    }
  }

  bool is_beside(Node node, std::size_t i) const {
    const auto parent = nest_[i].parent;
    if (!parent) {
      return std::ranges::none_of(nest_, [&](const auto& loop) { return loop.contains(node); });
    }
    // The path around the remainder can close a cycle of its own, so one statement makes two loops.
    for (auto outer = parent; outer && node != nest_[*outer].header; outer = nest_[*outer].parent) {
      if (outer != parent && !provenance_.same_statement(*outer, *parent)) break;
      if (std::ranges::binary_search(nest_[*outer].own, node)) return true;
    }
    return false;
  }

  bool touches_array(Node node) const {
    const auto access = operation_of(code_.elf, code_.flow.code[node]).access;
    return access && !access->address.terms.empty() && !frame_.is_slot(*access);
  }

  // It is the code with the loop's lines that follows it, if that goes on through the arrays.
  void find_unrolled_remainder(std::size_t i) {
    constexpr int kLongestGap = 16;  // of instructions with other lines, scheduled into it
    std::set<Node> seen;
    std::set<Node> found;
    for (std::deque<std::pair<Node, int>> pending{{nest_[i].header, 0}}; !pending.empty();) {
      auto [node, gap] = pending.front();
      pending.pop_front();
      const bool inside = nest_[i].contains(node);
      if (!seen.insert(node).second || (!inside && !is_beside(node, i))) continue;
      const bool belongs = inside || provenance_.line_within(i, node) != 0;
      if (belongs && !inside) found.insert(node);
      gap = belongs ? 0 : gap + 1;
      if (gap > kLongestGap) continue;
      for (const Node next : code_.flow.graph.successors[node]) pending.emplace_back(next, gap);
    }
    const bool works = std::ranges::any_of(found, [&](Node node) { return touches_array(node); });
    if (!works || loops_[i].quality.instruction_set == InstructionSet::kSve) return;
    loops_[i].unrolled_remainder = code_.flow.ranges_of({found.begin(), found.end()});
    version(i) = Version::kMain;
  }

  const Code& code_;
  const StackFrame& frame_;
  const std::vector<GraphLoop>& nest_;
  const Provenance& provenance_;
  std::vector<Loop>& loops_;
};

}  // namespace

void tell_versions(const Code& code, const StackFrame& frame, const std::vector<GraphLoop>& nest,
                   const Provenance& provenance, std::vector<Loop>& loops) {
  VersionFinder(code, frame, nest, provenance, loops).run();
}

}  // namespace nestprof::binary
