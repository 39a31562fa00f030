#pragma once

#include <vector>

#include "aggregate/advice/hot_code.h"
#include "aggregate/tables/topic.h"

namespace nestprof::aggregate::advice {

// A finding whose gain is yet to be measured.
//
// The gain is all the time of the code that the remedy can change. A count of lanes would give no
// bound: a compiler that vectorises a loop also unrolls it, and splits its chains of dependence.
struct Advice {
  Finding finding;
  std::vector<const Scope*> changed;  // none if no bound can be given
  bool with_libraries = false;        // the remedy may also spare the calls that they make
  std::string likeness;               // equal for findings of one kind that say much the same
};

// About `loop`, with a gain from all its versions.
Advice advice_on(const HotLoop& loop, const Scope& version, std::string kind, std::string message);

// Fills in the gains, reading the samples once for all of them.
void measure_gains(const HotCode& code, std::vector<Advice>& all);

// Sums threads' times to the wall time that they can account for.
class WallTime {
 public:
  explicit WallTime(const std::vector<Thread>& threads);

  void add(const Thread& thread, Duration time);
  Duration bound() const;

 private:
  struct Phase {
    Duration length{};
    Duration busiest{};  // among threads that lived through most of it
    Duration passing{};  // the sum of the others, which may have run in turn
  };
  std::map<int, Phase> phases_;
};

// Calls `visit(thread, context, samples, time)` for what --rank, --step and --under select.
template <typename Visit>
void for_each_sample(const HotCode& code, Visit visit) {
  db::Statement select = code.analysis.profile.database().prepare(
      "SELECT context_id, samples, time FROM sample WHERE thread_id = ?");
  for (const Thread& thread : code.measured.run.threads) {
    select.with(thread.id);
    db::ContextId context{};
    std::int64_t samples = 0;
    for (Duration time{}; select.next(context, samples, time);) {
      time = code.measured.selected_time(thread, context, time);
      if (time > Duration::zero()) visit(thread, context, samples, time);
    }
  }
}

}  // namespace nestprof::aggregate::advice
