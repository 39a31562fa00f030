#include "inject/ompt_host/team.h"

#include <algorithm>
#include <cstdlib>
#include <span>

#include "inject/keep_errno.h"
#include "inject/openmp/construct.h"

namespace nestprof::inject::ompt {

void prepare_team(Team*& team, unsigned size) {
  if (team == nullptr || team->capacity < size) {
    const KeepErrno keep;
    std::free(team);
    team =
        static_cast<Team*>(std::aligned_alloc(alignof(Team), sizeof(Team) + size * sizeof(Seat)));
    if (team == nullptr) return;
    team->capacity = size;
  }
  team->size = size;
  std::fill_n(team->seats(), size, Seat{});
}

std::int64_t book_team(Team& team, std::int64_t fork, std::int64_t join) {
  const std::span<const Seat> seats(team.seats(), team.size);
  std::int64_t first_start = join;
  std::int64_t last_end = fork;
  std::int64_t primary_wait = 0;
  for (const Seat& seat : seats) {
    if (seat.account == nullptr) continue;
    const std::int64_t end = seat.idle_since == 0 ? join : seat.idle_since;
    const std::int64_t wait = std::min(seat.wait + join - end, join - seat.start);
    openmp::book_time(*seat.account, team.weight, join - seat.start, wait, false);
    openmp::trace_region(*seat.account, wire::EventKind::kBody, seat.start, end);
    first_start = std::min(first_start, seat.start);
    last_end = std::max(last_end, end);
    if (&seat == seats.data()) primary_wait = wait;
  }
  if (wire::OmpConstruct* primary = seats.front().account) {
    openmp::trace_region(*primary, wire::EventKind::kRegion, fork, join);
    primary->led_nanoseconds.add(team.weight * (join - fork));
    primary->overhead_nanoseconds.add(team.weight * (first_start - fork + join - last_end));
  }
  return primary_wait;
}

}  // namespace nestprof::inject::ompt
