#include "inject/openmp/team.h"

#include <algorithm>
#include <cstdlib>
#include <new>

#include "inject/keep_errno.h"
#include "inject/openmp/worksharing.h"

namespace nestprof::inject::openmp {

constinit thread_local Member member;

namespace {

constexpr std::size_t kCacheLine = 64;

// A function that ends in a region jumps to the runtime. The return address is then its caller's,
// which may be in another module, or reach several regions through a pointer.
Construct& region_at(const void* caller, const void* body) {
  Construct* at_caller = known_construct(Kind::kParallel, caller, nullptr);
  if (at_caller != nullptr && at_caller->body == body) return *at_caller;
  if (Construct* known = known_construct(Kind::kParallel, site_of_body(body), nullptr)) {
    if (known->body == body) return *known;
  }
  const bool usable =
      (at_caller == nullptr || at_caller->body == nullptr) && in_one_module(caller, body);
  const void* site = usable ? caller : site_of_body(body);
  Construct& construct = construct_at(Kind::kParallel, site, nullptr);
  construct.body = body;
  construct.account->body_offset.set(static_cast<const char*>(body) -
                                     static_cast<const char*>(site));
  return construct;
}

// A launch that is not written again stays in the workers' caches. Null without memory.
Launch* lasting_copy(Construct& construct, const Launch& launch) {
  static_assert(sizeof(Launch) <= kCacheLine);
  if (construct.extra == nullptr) {
    const KeepErrno keep;
    construct.extra = std::aligned_alloc(kCacheLine, kCacheLine);
    return construct.extra == nullptr ? nullptr : new (construct.extra) Launch(launch);
  }
  auto* copy = static_cast<Launch*>(construct.extra);
  if (*copy != launch) *copy = launch;
  return copy;
}

void start_timing(TimedLaunch& launch) {
  member.timed_launch = &launch;
  if (!member.leads && member.region != &nowhere) {
    wire::OmpConstruct* next = launch.workers.exchange(member.region);
    member.region->next_in_team.set(reinterpret_cast<std::int64_t>(next));
  }
  member.mark = member.booked_until = now();
  if (member.leads) launch.primary_start = member.mark;
  launch.first_start.lower_to(member.mark);
}

}  // namespace

Region::Region(const Call& call, Word body, Word data, Word reductions)
    : construct_(region_at(call.caller, reinterpret_cast<const void*>(body))) {
  const bool is_nested = outer_.runtime != nullptr;
  const Launch launch{
      reductions, body, data, construct_.site, &call.runtime, choose_weight(construct_), is_nested};
  static_cast<Launch&>(own_launch_) = launch;
  if (is_nested) {
    construct_.account->is_nested.set(1);
  } else {
    record_thread_number(0);
  }
  if (launch.weight != 0) {
    fork_ = now();
  } else if (!is_nested) {  // a recursive region's outer team may still be reading the copy
    if (Launch* copy = lasting_copy(construct_, launch)) launch_ = copy;
  }
}

void Region::finish() {
  if (own_launch_.weight != 0) book_join();
  member = outer_;
}

void Region::book_join() {
  const std::int64_t join = now();
  const int weight = own_launch_.weight;
  std::int64_t last_end = member.booked_until;
  for (wire::OmpConstruct* worker = own_launch_.workers; worker != nullptr;
       worker = reinterpret_cast<wire::OmpConstruct*>(worker->next_in_team.get())) {
    const std::int64_t end = worker->booked_until.get();
    if (end < fork_) break;  // we are the child of a fork
    book_time(*worker, weight, join - end, join - end, false);
    last_end = std::max(last_end, end);
  }
  member.region->overhead_nanoseconds.add(
      weight * (own_launch_.first_start.get() - fork_ + join - last_end));
  member.region->led_nanoseconds.add(weight * (own_launch_.primary_start - fork_));  // not work
  trace_region(*member.region, wire::EventKind::kRegion, fork_, join);
  book_region(join, join - member.booked_until);
  outer_.waited += weight * member.waited;
  earn_credit(construct_, fork_, join);
}

void enter_body(Launch& launch) {
  const int number = launch.runtime->thread_number();
  Construct& construct = construct_at(Kind::kParallel, launch.site, nullptr);
  wire::OmpConstruct& account = *construct.account;
  const bool is_first = account.calls.get() == 0;
  member = {.runtime = launch.runtime,
            .region_site = launch.site,
            .body = reinterpret_cast<const void*>(launch.body),
            .region = &account,
            .weight = launch.weight,
            .leads = number == 0};
  count_call(construct, member.leads);
  if (!member.leads) record_thread_number(number);
  if (is_first) {
    account.is_nested.raise_to(launch.is_nested ? 1 : 0);
    account.body_offset.set(static_cast<std::int64_t>(launch.body) -
                            reinterpret_cast<std::int64_t>(launch.site));
  }
  // The size is in a cache line that the primary has just written.
  if (member.leads || is_first || launch.weight != 0) {
    account.team_size.raise_to(launch.runtime->team_size());
  }
  at_region_body(launch.site, true);
  if (launch.weight != 0) start_timing(static_cast<TimedLaunch&>(launch));
}

void leave_body() {
  if (member.weight != 0) {
    const std::int64_t end = now();
    end_share(end);
    trace_region(*member.region, wire::EventKind::kBody, member.booked_until, end);
    book_region(end, 0);
    member.timed_launch = nullptr;
    member.closing = member.waiting = true;
  }
  member.has_left = true;
  at_region_body(member.region_site, false);
}

void run_body(Launch* launch) {
  enter_body(*launch);
  reinterpret_cast<void (*)(Word)>(launch->body)(launch->data);
  leave_body();
}

void book_region(std::int64_t time, std::int64_t idle) {
  member.waited += idle;
  book_time(*member.region, member.weight, time - member.booked_until,
            member.waited - member.waited_when_booked, member.leads);
  member.booked_until = time;
  member.waited_when_booked = member.waited;
  if (!member.leads) member.region->booked_until.set(time);
}

Construct& count_inner(Kind kind, const void* caller) {
  const void* site = is_ours(caller) ? site_of_body(member.body) : caller;
  Construct& construct = construct_at(kind, site, member.region_site);
  const bool is_teams = kind == Kind::kFor || kind == Kind::kSections || kind == Kind::kSingle ||
                        kind == Kind::kForOrBarrier;
  count_call(construct, member.leads || !is_teams);
  if (member.region != nullptr)
    construct.account->team_size.raise_to(member.region->team_size.get());
  return construct;
}

int weight_within(Construct& construct, bool is_recursive) {
  // An instance that stands for others is short, and sampling it again would only add noise.
  constexpr int kAlwaysTimed = 16;
  if (member.weight == 0) return 0;
  if (member.weight == 1 || member.sampled == kAlwaysTimed) {
    return choose_weight(construct, is_recursive);
  }
  ++member.sampled;
  return 1;
}

}  // namespace nestprof::inject::openmp
