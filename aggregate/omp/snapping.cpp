#include "aggregate/omp/snapping.h"

#include <algorithm>
#include <ranges>

namespace nestprof::aggregate::omp {
namespace {

using enum wire::Construct;
using Directives = std::span<const Directive>;

// How far below a call without a line of its own its directive is looked for.
constexpr int kReach = 30;

bool fits(wire::Construct call, const Directive& directive) {
  using enum wire::Schedule;
  if (call == kForOrBarrier) {
    const bool is_plain_loop = directive.construct == kFor && directive.schedule != kDynamic &&
                               directive.schedule != kGuided && directive.schedule != kRuntime;
    return directive.construct == kBarrier ||
           (!directive.is_nowait && (is_plain_loop || directive.construct == kSingle));
  }
  return call == directive.construct ||
         (directive.is_combined && (call == kFor || call == kSections));
}

template <typename Test>
const Directive* last_where(Directives directives, Test test) {
  const Directive* found = nullptr;
  for (const Directive& directive : directives) {
    if (test(directive)) found = &directive;
  }
  return found;
}

const Directive* around(const Call& call, Directives directives) {
  return last_where(directives, [&](const Directive& directive) {
    return fits(call.construct, directive) && directive.encloses(call.line);
  });
}

// The next that fits, passing over those that earlier calls with the same line have taken.
const Directive* below(const Call& call, std::span<const Call> earlier, Directives directives) {
  const Directive* found = nullptr;
  int reached = call.line;
  for (const Directive& directive : directives) {
    if (directive.line <= call.line || !fits(call.construct, directive)) continue;
    if (directive.line > reached + kReach) break;
    found = &directive;
    reached = directive.last;
    const auto has_it = [&](const Call& other) {
      return other.directive == found && other.construct == call.construct &&
             other.line == call.line;
    };
    if (std::ranges::none_of(earlier, has_it)) break;
  }
  return found;
}

const Directive* of_barrier(const Call& call, std::span<const Call> earlier,
                            Directives directives) {
  // The barrier of a `single` follows its start, and has the same borrowed line.
  if (!earlier.empty()) {
    const Call& before = earlier.back();
    if (before.construct == kSingle && before.line == call.line && before.directive != nullptr &&
        fits(kForOrBarrier, *before.directive)) {
      return before.directive;
    }
  }
  return around(call, directives);
}

const Directive* directive_of(const Call& call, std::span<const Call> earlier,
                              Directives directives) {
  if (call.construct == kForOrBarrier) return of_barrier(call, earlier, directives);
  const Directive* enclosing = around(call, directives);
  if (enclosing != nullptr && enclosing->heads(call.line)) return enclosing;
  const bool borrows_line = call.construct == kSingle || call.construct == kSections;
  const bool may_borrow = call.construct == kParallel || call.construct == kTask;
  if (!borrows_line && (enclosing != nullptr || !may_borrow)) return enclosing;
  const Directive* next = below(call, earlier, directives);
  return next != nullptr ? next : enclosing;
}

}  // namespace

void snap(std::span<Call> calls, Directives directives) {
  for (std::size_t index = 0; index < calls.size(); ++index) {
    calls[index].directive = directive_of(calls[index], calls.first(index), directives);
  }
}

const Directive* last_between(wire::Construct call, int first, int last, Directives directives) {
  return last_where(directives, [&](const Directive& directive) {
    return fits(call, directive) && first <= directive.line && directive.line <= last;
  });
}

}  // namespace nestprof::aggregate::omp
