#pragma once

#include "inject/counters/plugin.h"

// What PAPI can count here. CounterPlugin describes these.
namespace nestprof::inject::counters {

const char* initialise();
EventStatus status(const char* event);
void list_countable(void (*each)(const char* event, void* context), void* context);
int first_misfit(const char* const* events, int count);

// An empty event set for the calling thread, which any thread may read. PAPI_NULL on failure.
int create_event_set();
void destroy_event_set(int set);

}  // namespace nestprof::inject::counters
