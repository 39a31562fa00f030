// Parallel regions. The first argument names what to do with them.
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "wall_clock.h"

// Prints when each region was opened and left, and when each thread worked in it.
__attribute__((noipa)) static void timed(void) {
  for (int round = 0; round < 5; ++round) {
    long long starts[2];
    long long ends[2];
    const long long before = wall_clock();
#pragma omp parallel num_threads(2)  // timed
    {
      const int thread = omp_get_thread_num();
      starts[thread] = wall_clock();
      usleep(2000 + 8000 * thread);
      ends[thread] = wall_clock();
    }
    printf("region %lld %lld\n", before, wall_clock());
    for (int thread = 0; thread < 2; ++thread) {
      printf("thread%d %lld %lld\n", thread, starts[thread], ends[thread]);
    }
    usleep(5000);
  }
}

__attribute__((noipa)) static void empty(int count, int threads) {
  for (int i = 0; i < count; ++i) {
#pragma omp parallel num_threads(threads)
    __asm__ volatile("");
  }
}

// Its inner teams' threads end with each region, under libgomp.
static void nested(void) {
  omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
  empty(3, 2);
}

int main(int argc, char** argv) {
  const char* what = argv[1];
  if (strcmp(what, "timed") == 0) timed();
  if (strcmp(what, "nested") == 0) nested();
  if (strcmp(what, "empty") == 0) empty(atoi(argv[2]), 1);
  if (strcmp(what, "family") == 0) {
    empty(3, 1);
    if (fork() == 0) {
      empty(5, 1);
      execl(argv[0], argv[0], "killed", NULL);
    }
    wait(NULL);
    empty(1, 1);
  }
  if (strcmp(what, "killed") == 0) {
    empty(20, 1);
    raise(SIGKILL);
  }
  if (strcmp(what, "paused") == 0) {
    empty(1, 1);
    usleep(1500000);
    empty(10, 1);
  }
}
