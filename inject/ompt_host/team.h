#pragma once

#include <cstdint>

#include "inject/accounts/openmp.h"

// A worker hears that a region has ended only when the next one starts, or never. So in a timed
// region it leaves its times in a seat, and the primary thread books them all at the end.
namespace nestprof::inject::ompt {

// A cache line for each thread.
struct alignas(64) Seat {
  wire::OmpConstruct* account;  // null if nobody took it
  std::int64_t start;
  std::int64_t idle_since;  // 0 while it is in the body
  std::int64_t wait;        // before `idle_since`
};

struct alignas(Seat) Team {
  const void* site;
  int weight;
  unsigned capacity;
  unsigned size;
  std::uint64_t traits;

  Seat* seats() { return reinterpret_cast<Seat*>(this + 1); }
};

// Makes `team` hold that many empty seats. It is null afterwards if there is no memory for them.
void prepare_team(Team*& team, unsigned size);

// Returns how long the primary thread waited.
std::int64_t book_team(Team& team, std::int64_t fork, std::int64_t join);

}  // namespace nestprof::inject::ompt
