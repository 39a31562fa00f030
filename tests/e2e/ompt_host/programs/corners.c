// Constructs too short to time each, ones that the runtime misplaces, and omp_control_tool.
#include <stdlib.h>
#include <string.h>

#include "stopwatch.h"

static volatile int sink;

static void many(void) {
  int count = 0;
  for (int i = 0; i < 5000; ++i) {
#pragma omp parallel num_threads(2) shared(count)
    {
#pragma omp critical
      ++count;
#pragma omp barrier
      sink = count;
    }
  }
}

static void tail_call(void) {
  int value = 1;
#pragma omp parallel num_threads(2) shared(value)
  {
    sink = value;
#pragma omp barrier
  }
}

static void teams(void) {
  int value = 1;
#pragma omp teams num_teams(2) thread_limit(1)
#pragma omp parallel shared(value)
  sink = value;
}

static inline __attribute__((always_inline)) void spin(void) {
  for (const clock_t end = clock() + CLOCKS_PER_SEC / 8; clock() < end;) {
    for (int i = 0; i < 1000000; ++i) sink = i;
  }
}

__attribute__((noinline)) void paused(void) { spin(); }
__attribute__((noinline)) void resumed(void) { spin(); }
__attribute__((noinline)) void ended(void) { spin(); }

static void control(void) {
  tail_call();  // the runtime starts its tool on first use
  printf("%d", omp_control_tool(omp_control_tool_pause, 0, NULL));
  paused();
  printf("%d", omp_control_tool(omp_control_tool_start, 0, NULL));
  resumed();
  printf("%d", omp_control_tool(omp_control_tool_flush, 0, NULL));
  printf("%d", omp_control_tool(omp_control_tool_end, 0, NULL));
  printf("%d", omp_control_tool(omp_control_tool_start, 0, NULL));
  ended();
}

int main(int argc, char** argv) {
  if (argc != 2) return EXIT_FAILURE;
  if (strcmp(argv[1], "many") == 0) many();
  if (strcmp(argv[1], "tail_call") == 0) tail_call();
  if (strcmp(argv[1], "teams") == 0) teams();
  if (strcmp(argv[1], "control") == 0) control();
  return EXIT_SUCCESS;
}
