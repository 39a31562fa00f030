#pragma once

#include "inject/accounts/account.h"

namespace nestprof::wire {

// One PAPI event on one thread.
//
// Key: the thread; the event's name as its one text; and for what was counted inside a parallel
// region, the return address of the region's runtime call as its one site.
struct EventCount {
  static constexpr AccountKind kKind = AccountKind::kCounter;

  Counter value;
  Counter readings;  // 0 if the value is unknown
  Counter complete;  // without a site: it was read when the thread or its process ended
};

}  // namespace nestprof::wire
