#include "aggregate/advice/gain.h"

#include <unordered_map>

#include "aggregate/binary/text.h"
#include "aggregate/omp/constructs.h"

namespace nestprof::aggregate::advice {
namespace {

// Waits for other threads, ranks, a GPU or a file are beyond any of the remedies.
bool can_be_spared(db::Category category) {
  using enum db::Category;
  return category != kOmp && category != kMpi && category != kCuda && category != kIo &&
         category != kPthread;
}

// Threads that take turns also wait for each other's time in the code.
Duration longest_wait_for_turns(const HotCode& code) {
  std::map<const Thread*, Duration> waits;
  for (const omp::Construct& construct :
       omp::read_constructs(code.analysis.profile, code.measured.run)) {
    if (!binary::is_one_of(construct.kind, {"critical", "ordered", "lock"})) continue;
    for (const omp::Share& share : construct.shares) waits[share.thread] += share.wait;
  }
  Duration longest{};
  for (const auto& [thread, wait] : waits) longest = std::max(longest, wait);
  return longest;
}

}  // namespace

Advice advice_on(const HotLoop& loop, const Scope& version, std::string kind, std::string message) {
  return {.finding = {.kind = std::move(kind),
                      .file = loop.source->file,
                      .line = loop.source->line,
                      .message = std::move(message),
                      .loop = version.id},
          .changed = loop.versions};
}

WallTime::WallTime(const std::vector<Thread>& threads) {
  for (const Thread& thread : threads) {
    Duration& length = phases_[thread.load.phase].length;
    length = std::max({length, thread.lifetime, thread.load.cpu_time});
  }
}

void WallTime::add(const Thread& thread, Duration time) {
  Phase& phase = phases_.at(thread.load.phase);
  if (2 * std::max(thread.lifetime, thread.load.cpu_time) > phase.length) {
    phase.busiest = std::max(phase.busiest, time);
  } else {
    phase.passing += time;
  }
}

Duration WallTime::bound() const {
  Duration sum{};
  for (const auto& [number, phase] : phases_) {
    sum += std::min(phase.length, phase.busiest + phase.passing);
  }
  return sum;
}

void measure_gains(const HotCode& code, std::vector<Advice>& all) {
  std::unordered_map<db::ScopeId, std::vector<std::size_t>> claims;
  for (std::size_t index = 0; index < all.size(); ++index) {
    for (const Scope* scope : all[index].changed) claims[scope->id].push_back(index);
  }
  if (claims.empty()) return;

  std::vector<std::map<const Thread*, Duration>> times(all.size());
  for_each_sample(
      code, [&](const Thread& thread, db::ContextId context, std::int64_t, Duration time) {
        const Leaf& leaf = code.analysis.code.leaves.at(context);
        const auto found = claims.find(leaf.caller.value_or(leaf.scope));
        if (found == claims.end()) return;
        for (const std::size_t index : found->second) {
          if (!leaf.caller || (all[index].with_libraries && can_be_spared(leaf.category))) {
            times[index][&thread] += time;
          }
        }
      });

  const Duration turns = longest_wait_for_turns(code);
  const WallTime none(code.measured.run.threads);
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (all[index].changed.empty()) continue;
    WallTime wall = none;
    Duration sum{};
    for (const auto& [thread, time] : times[index]) {
      wall.add(*thread, time);
      sum += time;
    }
    all[index].finding.gain = std::min(sum, wall.bound() + turns);
  }
}

}  // namespace nestprof::aggregate::advice
