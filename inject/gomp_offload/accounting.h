#pragma once

#include "inject/gomp_offload/call_frame.h"
#include "inject/gomp_offload/directive.h"
#include "inject/gomp_offload/repeat_counter.h"

// Writes what happened to an item into its variable's account. One thread at a time.
namespace nestprof::inject::gomp {

// Gives each variable its account, and counts the call.
void open_accounts(Directive& directive, const CallFrame& frame, bool simulated);

// `bytes` of the item, starting at `address`. They are overhead unless the item is elements.
void count_copy(const Item& item, Direction direction, std::uintptr_t address, std::int64_t bytes);

void count_overhead(const Item& item, std::int64_t bytes);

// Among the variables, by what each moved since the last time.
void share_time(Directive& directive, std::int64_t nanoseconds);

}  // namespace nestprof::inject::gomp
