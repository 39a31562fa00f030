#include "inject/openmp/construct.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <new>
#include <utility>

#include "inject/keep_errno.h"
#include "inject/openmp/holds.h"
#include "inject/openmp/runtime.h"
#include "inject/services.h"

namespace nestprof::inject::openmp {

constinit thread_local ThreadBook thread_book{};
wire::OmpConstruct nowhere;

namespace {

constexpr std::size_t kBuckets = std::size_t{1} << ThreadBook::kBucketBits;

// Timing a call costs up to half a microsecond, which is about 1% of this.
constexpr std::int64_t kNanosecondsPerCredit = 40'000;
constexpr std::int64_t kMaxCredit = 10'000;

// A traced region has every call timed. So the calls that are not timed need not ask about tracing.
constexpr std::int64_t kEndlessCredit = INT64_MAX;

pthread_key_t thread_end_key;
bool has_thread_end_key = false;

// libgomp makes new threads for every nested region.
void close_book(void* /*key*/) {
  forget_holds();
  Construct** buckets = std::exchange(thread_book.buckets, nullptr);
  if (buckets == nullptr) return;
  for (std::size_t i = 0; i < kBuckets; ++i) {
    for (Construct* construct = buckets[i]; construct != nullptr;) {
      std::free(construct->extra);
      std::free(std::exchange(construct, construct->next));
    }
  }
  std::free(buckets);
}

// The parent's constructs are not freed, since the child may be inside some of them.
void forget_book() {
  thread_book = {};
  forget_holds();
}

void watch_threads_and_forks() {
  has_thread_end_key = pthread_key_create(&thread_end_key, close_book) == 0;
  pthread_atfork(nullptr, nullptr, forget_book);
}

bool open_book() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, watch_threads_and_forks);
  if (thread_book.buckets != nullptr) return true;
  thread_book.buckets = static_cast<Construct**>(std::calloc(kBuckets, sizeof(void*)));
  thread_book.credited_until = now();
  thread_book.random = thread_book.credited_until;
  if (has_thread_end_key) pthread_setspecific(thread_end_key, &thread_end_key);
  return thread_book.buckets != nullptr;
}

}  // namespace

Construct& open_construct(wire::Construct kind, const void* site, const void* region_site) {
  const KeepErrno keep;
  // Under OMPT too, workers call our hooks for locks. Among several runtimes it may take the loader
  // to choose, and a worker must not be the first to ask it.
  if (kind == wire::Construct::kParallel && site != nullptr) runtime_for(k_omp_set_lock, site);
  void* memory = open_book() ? std::malloc(sizeof(Construct)) : nullptr;
  if (memory == nullptr) {
    static constinit thread_local Construct spare{};
    spare = {kind, site, region_site, &nowhere, 0};
    return spare;
  }
  const std::array sites = {site, region_site};
  auto* account = nestprof_services.open<wire::OmpConstruct>(
      {.sites = {sites.data(), region_site == nullptr ? 1U : 2U},
       .texts = {},
       .variant = static_cast<std::int64_t>(kind),
       .tid = gettid()});
  const bool is_traced = kind == wire::Construct::kParallel && nestprof_services.is_tracing();
  auto* construct =
      new (memory) Construct{kind, site, region_site, account != nullptr ? account : &nowhere,
                             is_traced ? kEndlessCredit : wire::kAlwaysTimedCalls};
  construct->next = std::exchange(thread_book.buckets[bucket_of(site, region_site)], construct);
  return *construct;
}

void earn_credit(Construct& construct, std::int64_t start, std::int64_t end) {
  if (construct.credit < kMaxCredit) {
    construct.credit =
        std::min(construct.credit + (end - start) / kNanosecondsPerCredit, kMaxCredit);
  }
  const std::int64_t earned = (end - thread_book.credited_until) / kNanosecondsPerCredit;
  thread_book.credited_until += earned * kNanosecondsPerCredit;
  thread_book.credit = std::min(thread_book.credit + earned, kMaxCredit);
}

void trace_region(const wire::OmpConstruct& account, wire::EventKind kind, std::int64_t start,
                  std::int64_t end) {
  nestprof_services.trace(&account, {.kind = kind, .start = start, .end = end});
}

void book_outermost(Construct& construct, int region_weight, int weight, Booked call) {
  Booked& sum = booked_by_kind(construct);
  const Booked& before = construct.booked_before;
  const std::int64_t time = std::max<std::int64_t>(call.time - (sum.time - before.time), 0);
  const std::int64_t wait = std::clamp<std::int64_t>(call.wait - (sum.wait - before.wait), 0, time);
  book_time(*construct.account, std::int64_t{region_weight} * weight, time, wait, true);
  sum.time += weight * time;
  sum.wait += weight * wait;
}

void store_thread_number(int number) {
  const KeepErrno keep;
  open_book();
  thread_book.number_plus_one = number + 1;
  if (auto* thread =
          nestprof_services.open<wire::OmpThread>({.sites = {}, .texts = {}, .tid = gettid()})) {
    thread->number_plus_one.set(number + 1);
  }
}

}  // namespace nestprof::inject::openmp
