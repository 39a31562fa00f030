#pragma once

#include "inject/trace_format.h"

namespace nestprof::inject {

// Adds an event of the account with these counters. Never waits: with all rings full, or without an
// account in this ledger, the event is dropped and counted.
void add_event(wire::TracedLedger& shared, const void* counters, const wire::Event& event);

}  // namespace nestprof::inject
