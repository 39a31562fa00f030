#pragma once

#include <time.h>

// Nanoseconds since 1970.
static inline long long wall_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}
