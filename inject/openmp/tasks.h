#pragma once

#include "inject/openmp/team.h"

// Tasks under libgomp. Of a recursive construct all calls count, and the outermost one's time.
namespace nestprof::inject::openmp {

// A function that runs `body` as a task of the directive at `caller`. The task's data cannot carry
// that, since libgomp copies it and writes to its first words.
Word task_runner(const void* caller, Word body);

// Makes a call that waits for tasks.
template <typename Action>
void wait_for_tasks(const void* caller, const Action& action) {
  Construct& construct = count_inner(Kind::kTaskwait, caller);
  std::int64_t& depth = construct.note;
  const int weight = weight_within(construct, depth != 0);
  if (++depth == 1) begin_outermost(construct);
  if (weight == 0) {
    action();
  } else {
    const std::int64_t waited = member.waited;
    const std::int64_t start = now();
    std::int64_t own_wait = 0;
    const std::int64_t end = time_wait(start, weight, [&] {
      action();
      own_wait = -member.waited;
    });
    own_wait += member.waited;  // already weighted, unlike the waits of the tasks that it ran
    if (depth == 1) {
      const std::int64_t inner_wait = member.waited - own_wait - waited;
      book_outermost(construct, member.weight, weight,
                     {end - start, own_wait / weight + inner_wait});
    }
    earn_credit(construct, start, end);
  }
  --depth;
}

}  // namespace nestprof::inject::openmp
