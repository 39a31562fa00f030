#pragma once

// Lets a program time its own constructs, and print them as the omp table would. Its work is
// sleep, so that it needs no free cores. A row is known by the line of its directive.

#include <omp.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { kLines = 300, kThreads = 2 };
enum Phase { kWork, kWait };

static struct Row {
  const char* construct;
  int calls;
  double seconds[kThreads][2];
} rows[kLines];
static int region;
static double last_lap[kThreads];

// Counts a call of the construct on the next line.
#define NEXT_LINE(construct) count(construct, __LINE__ + 1)

static inline int count(const char* construct, int line) {
  const int is_per_thread = strcmp(construct, "critical") == 0 || strcmp(construct, "lock") == 0;
  if (is_per_thread || omp_get_thread_num() == 0) {
    __atomic_store_n(&rows[line].construct, construct, __ATOMIC_RELAXED);
    __atomic_fetch_add(&rows[line].calls, 1, __ATOMIC_RELAXED);
  }
  return line;
}

static inline void nap(int milliseconds) {
  const struct timespec time = {0, milliseconds * 1000000L};
  nanosleep(&time, NULL);
}

static inline void lap_of(int thread, int row, enum Phase phase) {
  const double now = omp_get_wtime();
  rows[region].seconds[thread][phase] += now - last_lap[thread];
  if (row != region) rows[row].seconds[thread][phase] += now - last_lap[thread];
  last_lap[thread] = now;
}

static inline void lap(int row, enum Phase phase) { lap_of(omp_get_thread_num(), row, phase); }
static inline void start_lap(void) { last_lap[omp_get_thread_num()] = omp_get_wtime(); }

static inline void work(int row, int milliseconds) {
  nap(milliseconds);
  lap(row, kWork);
}

static inline void joined(void) {
  for (int thread = 0; thread < kThreads; ++thread) lap_of(thread, region, kWait);
}

static inline void print_rows(void) {
  const char* separator = "[";
  for (int line = 0; line < kLines; ++line) {
    const struct Row* row = &rows[line];
    if (row->construct == NULL) continue;
    const double* a = row->seconds[0];
    const double* b = row->seconds[1];
    printf("%s{\"construct\": \"%s\", \"line\": %d, \"calls\": %d, ", separator, row->construct,
           line, row->calls);
    printf("\"work_max\": %f, \"work_mean\": %f, \"wait_time\": %f}\n",
           a[kWork] > b[kWork] ? a[kWork] : b[kWork], (a[kWork] + b[kWork]) / 2,
           a[kWait] + b[kWait]);
    separator = ",";
  }
  puts("]");
}
