/* Four threads share one array, and each has regions open on an array of its own. */
#include <pthread.h>

enum { N = 10000, kThreads = 4 };
double shared[N];
double own[kThreads][N];

static void* work(void* argument) {
  double* mine = argument;
  for (int step = 0; step < 50; ++step) {
#pragma acc data copy(mine [0:N])                             // own
#pragma acc parallel loop copyin(shared) present(mine [0:N])  // shared
    for (int i = 0; i < N; ++i) mine[i] += shared[i] + 1;
  }
  return 0;
}

int main(void) {
  pthread_t threads[kThreads];
#pragma acc data copyin(shared)  // once
  {
    for (int i = 0; i < kThreads; ++i) pthread_create(&threads[i], 0, work, own[i]);
    for (int i = 0; i < kThreads; ++i) pthread_join(threads[i], 0);
  }
  return own[3][10] == 50 ? 0 : 1;
}
