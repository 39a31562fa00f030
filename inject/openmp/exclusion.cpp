#include "inject/openmp/exclusion.h"

#include "inject/openmp/holds.h"

namespace nestprof::inject::openmp {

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
  add_hold(hold);
  return result;
}

Word release_lock(const Call& call, Kind kind, Word lock) {
  const Hold hold = take_hold(kind, lock);
  if (hold.construct == nullptr) return call(lock);

  const std::int64_t end = now();  // before, since the thread that we wake may take our core
  const Word result = call(lock);
  book_hold(hold, end);
  return result;
}

}  // namespace nestprof::inject::openmp
