#include "aggregate/merge/phases.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace nestprof::aggregate {
namespace {

struct Span {
  Timestamp begin = Timestamp::max();
  Timestamp end = Timestamp::min();

  bool empty() const { return end < begin; }
  void cover(const ProcessSpan& process) {
    begin = std::min(begin, process.begin);
    end = std::max(end, process.end);
  }
};

// More than half of the shorter one, so that skewed clocks and slow exits join nothing.
bool side_by_side(const Span& a, const Span& b) {
  if (a.empty() || b.empty()) return false;
  const Duration shared = std::min(a.end, b.end) - std::max(a.begin, b.begin);
  return shared > std::min(a.end - a.begin, b.end - b.begin) / 2;
}

class Groups {
 public:
  explicit Groups(std::size_t size) : leader_(size) {
    std::iota(leader_.begin(), leader_.end(), 0);
  }
  std::size_t find(std::size_t member) {
    while (leader_[member] != member) member = leader_[member] = leader_[leader_[member]];
    return member;
  }
  void join(std::size_t a, std::size_t b) { leader_[find(b)] = find(a); }

 private:
  std::vector<std::size_t> leader_;
};

}  // namespace

std::vector<int> assign_phases(const std::vector<ProcessSpan>& processes) {
  Duration largest{};
  std::map<std::string, std::size_t> steps{{"", 0}};
  for (const ProcessSpan& process : processes) {
    largest = std::max(largest, process.busiest_thread);
    steps.try_emplace(process.step, steps.size());
  }
  const auto working = [&](const ProcessSpan& process) {
    return process.busiest_thread * 100 >= largest;
  };

  std::vector<Span> spans(steps.size());  // of their working processes; the first stays empty
  for (const ProcessSpan& process : processes) {
    if (!process.step.empty() && working(process)) spans[steps[process.step]].cover(process);
  }
  Groups groups(spans.size());
  for (std::size_t a = 0; a < spans.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      if (side_by_side(spans[a], spans[b])) groups.join(a, b);
    }
  }

  // A process outside srun, such as mpirun's local rank, goes with the step that it ran beside. If
  // it was busy it also ties such steps together, which a script's waiting shell must not.
  std::vector<std::size_t> homes;
  for (const ProcessSpan& process : processes) {
    std::size_t home = steps[process.step];
    const bool busy =
        working(process) && process.busiest_thread * 10 >= process.end - process.begin;
    for (std::size_t step = 1; process.step.empty() && step < spans.size(); ++step) {
      if (!side_by_side({process.begin, process.end}, spans[step])) continue;
      if (home == 0) home = step;
      if (busy) groups.join(home, step);
    }
    homes.push_back(home);
  }

  std::map<std::size_t, int> numbers;
  std::vector<int> phases;
  phases.reserve(homes.size());
  for (const std::size_t home : homes) {
    phases.push_back(numbers.try_emplace(groups.find(home), numbers.size()).first->second);
  }
  return phases;
}

}  // namespace nestprof::aggregate
