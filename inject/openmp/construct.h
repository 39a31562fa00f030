#pragma once

#include <cstddef>
#include <cstdint>
#include <ctime>

#include "inject/accounts/event.h"
#include "inject/accounts/openmp.h"
#include "inject/counters/regions.h"

// What recording OpenMP needs, whichever runtime reports it. All of it concerns the calling thread,
// leaves errno alone, and is inline where an empty region would feel a call.
namespace nestprof::inject::openmp {

inline std::int64_t now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

struct Booked {
  std::int64_t time;
  std::int64_t wait;
};

// One construct on one thread. It lives until that thread ends, and is for that thread alone.
struct Construct {
  wire::Construct kind;
  const void* site;
  const void* region_site;

  // Never null and never unmapped, so another thread may add times to it at any moment.
  wire::OmpConstruct* account;

  std::int64_t credit;  // calls that it may still time in a row

  // For the runtime's hooks; zero at first. `extra` is passed to free() when the thread ends.
  const void* body = nullptr;
  std::int64_t note = 0;
  void* extra = nullptr;

  Booked booked_before{};  // by its kind, when its outermost call began

  Construct* next = nullptr;
};

struct ThreadBook {
  static constexpr int kBucketBits = 8;

  Construct** buckets;
  std::uint64_t random;
  std::int64_t credit;  // as a construct's, but earned by the passing of time
  std::int64_t credited_until;
  int number_plus_one;
  Booked in_tasks;
  Booked in_taskwaits;

  // libomp reports the `sections` that GCC compiled as a loop with no address, so our hook tells.
  const void* starting_sections;
};

extern constinit thread_local ThreadBook thread_book;

// Shared by all constructs that got no account.
extern wire::OmpConstruct nowhere;

inline std::size_t bucket_of(const void* site, const void* region_site) {
  const std::uint64_t key =
      reinterpret_cast<std::uintptr_t>(site) + 3 * reinterpret_cast<std::uintptr_t>(region_site);
  return key * 0x9e3779b97f4a7c15 >> (64 - ThreadBook::kBucketBits);
}

// Null unless this thread has opened it.
inline Construct* known_construct(wire::Construct kind, const void* site, const void* region_site) {
  if (thread_book.buckets == nullptr) return nullptr;
  Construct* found = thread_book.buckets[bucket_of(site, region_site)];
  while (found != nullptr &&
         (found->site != site || found->region_site != region_site || found->kind != kind)) {
    found = found->next;
  }
  return found;
}

Construct& open_construct(wire::Construct kind, const void* site, const void* region_site);

// `region_site` is null for a region itself, and outside any. Where there is no account to be had,
// what is booked goes nowhere.
inline Construct& construct_at(wire::Construct kind, const void* site, const void* region_site) {
  Construct* known = known_construct(kind, site, region_site);
  return known != nullptr ? *known : open_construct(kind, site, region_site);
}

// `leads`: as thread 0 of its team, or where no team is involved.
inline void count_call(Construct& construct, bool leads) {
  wire::OmpConstruct& account = *construct.account;  // only we write these, so nothing is locked
  account.calls.set(account.calls.get() + 1);
  if (leads) account.led_calls.set(account.led_calls.get() + 1);
}

// Decides before a call whether to time it. Returns 0 if not, or else how many calls it stands for.
// A call has weight w with chance 1/w, given all that went before, so weighted sums are unbiased.
// For a region the primary decides, and its team goes by that.
// Recursive calls leave some credit to the outermost ones, which are few and long.
inline int choose_weight(Construct& construct, bool is_recursive = false) {
  constexpr int kSampledBits = 5;
  const std::int64_t reserve = is_recursive ? 500 : 0;
  std::int64_t& credit = construct.credit > reserve ? construct.credit : thread_book.credit;
  if (credit > 0) {
    --credit;
    return 1;
  }
  thread_book.random = thread_book.random * 6364136223846793005 + 1442695040888963407;
  return thread_book.random >> (64 - kSampledBits) == 0 ? 1 << kSampledBits : 0;
}

// Call it after each call that choose_weight had timed: long and rare ones earn the next its
// timing.
void earn_credit(Construct& construct, std::int64_t start, std::int64_t end);

// Any thread may call it.
inline void book_time(wire::OmpConstruct& account, std::int64_t weight, std::int64_t nanoseconds,
                      std::int64_t wait_nanoseconds, bool leads) {
  account.nanoseconds.add(weight * nanoseconds);
  if (wait_nanoseconds != 0) account.wait_nanoseconds.add(weight * wait_nanoseconds);
  if (leads) account.led_nanoseconds.add(weight * nanoseconds);
}

// For each timed call of a region. Any thread may call it, for the thread of the account.
void trace_region(const wire::OmpConstruct& account, wire::EventKind kind, std::int64_t start,
                  std::int64_t end);

inline Booked& booked_by_kind(const Construct& construct) {
  return construct.kind == wire::Construct::kTask ? thread_book.in_tasks : thread_book.in_taskwaits;
}

// For a call of a task or taskwait that is not inside another at its site. Inlining gives a
// recursive directive several sites, so each leaves out what the others booked meanwhile.
inline void begin_outermost(Construct& construct) {
  construct.booked_before = booked_by_kind(construct);
}
void book_outermost(Construct& construct, int region_weight, int weight, Booked call);

void store_thread_number(int number);

// Call it for the outermost team that the thread is in.
inline void record_thread_number(int number) {
  if (thread_book.number_plus_one != number + 1) store_thread_number(number);
}

// Each thread calls it before and after a region's body, and a task at its end, timed or not.
inline void at_region_body(const void* site, bool entering) {
  if (counting_regions) counters_at_region(site, entering);
}

}  // namespace nestprof::inject::openmp
