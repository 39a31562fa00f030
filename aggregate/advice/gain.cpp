#include "aggregate/advice/gain.h"

#include <unordered_map>
#include <utility>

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
  if (!code.analysis.profile.database().value<bool>(
          "SELECT 1 FROM omp_construct WHERE kind IN ('critical', 'ordered', 'lock')")) {
    return {};
  }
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

  std::vector<WallTime> walls(all.size(), WallTime(code.measured.run.threads));
  std::vector<Duration> sums(all.size());
  std::vector<Duration> on_thread(all.size());
  const Thread* current = nullptr;
  const auto finish_thread = [&] {
    for (std::size_t index = 0; current != nullptr && index < all.size(); ++index) {
      walls[index].add(*current, on_thread[index]);
      sums[index] += std::exchange(on_thread[index], {});
    }
  };
  for_each_sample(
      code, [&](const Thread& thread, db::ContextId context, std::int64_t, Duration time) {
        const Leaf& leaf = code.analysis.code.leaves.at(context);
        const auto found = claims.find(leaf.caller.value_or(leaf.scope));
        if (found == claims.end()) return;
        if (current != &thread) finish_thread();
        current = &thread;
        for (const std::size_t index : found->second) {
          if (!leaf.caller || (all[index].with_libraries && can_be_spared(leaf.category))) {
            on_thread[index] += time;
          }
        }
      });
  finish_thread();

  const Duration turns = longest_wait_for_turns(code);
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (all[index].changed.empty()) continue;
    all[index].finding.gain = std::min(sums[index], walls[index].bound() + turns);
  }
}

}  // namespace nestprof::aggregate::advice
