#include "inject/openmp/exclusion.h"

namespace nestprof::inject::openmp {
namespace {

struct Hold {
  Word lock;
  Construct* construct;
  std::int64_t since;
  int weight;
};

// The timed ones. Of any more that are held at once, only the wait is booked.
constinit thread_local std::array<Hold, 4> holds{};
constinit thread_local std::size_t hold_count = 0;

// Its construct is null if there is none.
Hold take_hold(Kind kind, Word lock) {
  for (std::size_t i = 0; i < hold_count; ++i) {
    const Hold hold = holds[i];
    if (hold.lock != lock || hold.construct->kind != kind) continue;
    holds[i] = holds[--hold_count];
    return hold;
  }
  return {};
}

}  // namespace

Word acquire_lock(const Call& call, Kind kind, Word lock) {
  take_hold(kind, lock);  // another thread released it
  Construct& construct = count_inner(kind, call.caller);
  const int weight = weight_within(construct);
  if (weight == 0) return call(lock);

  const std::int64_t start = now();
  const Word result = call(lock);
  const std::int64_t end = now();
  member.waited += weight * (end - start);
  const Hold hold{lock, &construct, end, member.weight * weight};
  book_time(*construct.account, hold.weight, end - start, end - start, true);
  earn_credit(construct, start, end);
  if (hold_count < holds.size()) holds[hold_count++] = hold;
  return result;
}

Word release_lock(const Call& call, Kind kind, Word lock) {
  const Hold hold = take_hold(kind, lock);
  if (hold.construct == nullptr) return call(lock);

  const std::int64_t end = now();  // before, since the thread that we wake may take our core
  const Word result = call(lock);
  book_time(*hold.construct->account, hold.weight, end - hold.since, 0, true);
  earn_credit(*hold.construct, hold.since, end);
  return result;
}

}  // namespace nestprof::inject::openmp
