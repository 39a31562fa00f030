#include "aggregate/compare/sampled.h"

#include "aggregate/compare/lanes.h"
#include "aggregate/compare/owners.h"

namespace nestprof::aggregate::compare {
namespace {

struct Times {
  double time = 0;
  double work = 0;
  double outside_loops = 0;
};

using TimesByItem = std::unordered_map<std::size_t, Times>;

TimesByItem times_on(const Lane& lane, const Measured& measured, db::Statement& samples,
                     OwnerFinder& finder) {
  TimesByItem times;
  for (const Thread* thread : lane) {
    samples.with(thread->id);
    db::ContextId context{};
    for (Duration sampled; samples.next(context, sampled);) {
      const double time = seconds(measured.selected_time(*thread, context, sampled));
      if (time == 0) continue;
      const Owners& owners = finder.of(context);
      for (const std::optional<std::size_t>& item :
           {owners.loop, owners.function, owners.library}) {
        if (!item) continue;
        Times& sum = times[*item];
        sum.time += time;
        if (!owners.may_be_waiting) sum.work += time;
        if (!owners.may_be_waiting && !owners.loop) sum.outside_loops += time;
      }
    }
  }
  return times;
}

void keep_most(TimesByItem& most, const TimesByItem& times) {
  for (const auto& [item, own] : times) {
    Times& so_far = most[item];
    so_far = {std::max(so_far.time, own.time), std::max(so_far.work, own.work),
              std::max(so_far.outside_loops, own.outside_loops)};
  }
}

}  // namespace

void add_sampled_items(const Analysis& analysis, const Runs& runs, const UsersCode& code,
                       std::vector<Item>& items) {
  OwnerFinder finder(analysis, code, items);
  const auto give_series = [&](Item& item) {
    for (Series* series : {&item.time, &item.work, &item.outside_loops})
      series->resize(runs.size());
  };
  db::Statement samples = analysis.profile.database().prepare(
      "SELECT context_id, time FROM sample WHERE thread_id = ?");
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const Phase& phase : lanes_of(analysis.profile, runs[run]->run)) {
      TimesByItem most;
      for (const Lane& lane : phase) keep_most(most, times_on(lane, *runs[run], samples, finder));
      for (const auto& [index, times] : most) {
        Item& item = items[index];
        give_series(item);
        item.time[run] += times.time;
        item.work[run] += times.work;
        item.outside_loops[run] += times.outside_loops;
      }
    }
  }
  finder.add_loops_without_samples();
  for (Item& item : items) {
    if (item.is_sampled()) give_series(item);
  }
}

}  // namespace nestprof::aggregate::compare
