#pragma once

#include <array>
#include <atomic>

#include "inject/openmp/construct.h"
#include "inject/openmp/runtime.h"

// Parallel regions under libgomp, and what a thread knows of the one that it is in.
namespace nestprof::inject::openmp {

using Kind = wire::Construct;
using wire::Schedule;

// What the primary tells its team. libgomp hands it to run_body in place of the program's data.
struct Launch {
  Word reductions;  // GOMP_parallel_reductions reads the first word of the data
  Word body;
  Word data;
  const void* site;
  const Runtime* runtime;
  int weight;
  bool is_nested;

  bool operator==(const Launch&) const = default;
};

// The launch of an instance that is timed, which the team also writes to.
struct TimedLaunch : Launch {
  std::int64_t primary_start;
  wire::Counter first_start;
  std::atomic<wire::OmpConstruct*> workers;  // a list, through `next_in_team`

  // The number of the latest even and odd barrier that followed a `single` without being its end.
  std::array<std::atomic<std::int64_t>, 2> separate_barriers;
};

class Region;

// A worker keeps it after the body, for the tasks that it runs in the closing barrier.
struct Member {
  const Runtime* runtime = nullptr;  // null outside any region, as are the next four
  const void* region_site = nullptr;
  const void* body = nullptr;
  wire::OmpConstruct* region = nullptr;
  TimedLaunch* timed_launch = nullptr;  // only during the body
  Region* unjoined = nullptr;           // of GOMP_parallel_start

  int weight = 1;  // of the instance; 0 if it is not timed
  bool leads = true;
  bool has_left = false;    // past the body, and in no task
  bool closing = false;     // past the body of a timed instance
  bool waiting = false;     // directly in a timed wait, from which tasks must be taken off
  std::int8_t sampled = 0;  // calls that weight_within has timed for the instance's sake

  // The `for`, `sections` or `single` that has begun.
  Construct* share = nullptr;
  bool in_plain_single = false;
  bool skipped_single = false;

  // The rest is only kept in a timed instance. Sums are not yet multiplied by its weight.
  std::int64_t barriers = 0;
  std::int64_t waited = 0;
  std::int64_t in_tasks = 0;  // during the present wait
  std::int64_t mark = 0;      // when the share began, or else when the previous one ended
  std::int64_t waited_at_mark = 0;
  std::int64_t booked_until = 0;  // of the region
  std::int64_t waited_when_booked = 0;
};

extern constinit thread_local Member member;

// One instance, on the thread that opens it.
class Region {
 public:
  Region(const Call& call, Word body, Word data, Word reductions = 0);

  Construct& construct() const { return construct_; }
  Word launch() const { return reinterpret_cast<Word>(launch_); }

  // After the join.
  void finish();

 private:
  void book_join();

  Construct& construct_;
  Member outer_ = member;
  TimedLaunch own_launch_{};
  Launch* launch_ = &own_launch_;
  std::int64_t fork_ = 0;
};

// Stands in for a region's outlined function.
void run_body(Launch* launch);

// For a primary that calls the body itself.
void enter_body(Launch& launch);
void leave_body();

// Books the region up to `time`, of which `idle` was spent in its closing barrier.
void book_region(std::int64_t time, std::int64_t idle);

// A site for the outlined function itself, which compilers give the line of its directive.
inline const void* site_of_body(const void* body) { return static_cast<const char*>(body) + 1; }

// Counts a call of a construct inside the present region.
Construct& count_inner(Kind kind, const void* caller);

// As choose_weight, for a construct inside the present instance, whose weight comes on top.
int weight_within(Construct& construct, bool is_recursive = false);

// Makes a call in which the thread waits, unless it runs tasks. Returns when that ended.
template <typename Action>
std::int64_t time_wait(std::int64_t start, int weight, const Action& action) {
  const bool was_waiting = member.waiting;
  const std::int64_t in_earlier_tasks = member.in_tasks;
  member.waiting = true;
  member.in_tasks = 0;
  action();
  const std::int64_t end = now();
  member.waited += weight * (end - start - member.in_tasks);
  member.waiting = was_waiting;
  member.in_tasks = in_earlier_tasks;
  return end;
}

inline void record_schedule(Construct& construct, Schedule schedule, Word chunk) {
  construct.account->schedule.set(static_cast<std::int64_t>(schedule));
  construct.account->chunk.set(static_cast<std::int64_t>(chunk));
}

}  // namespace nestprof::inject::openmp
