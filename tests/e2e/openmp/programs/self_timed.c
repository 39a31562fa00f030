// Each kind of construct, out of balance, with sleep between the regions.

#include "stopwatch.h"

static omp_lock_t lock;

__attribute__((noinline)) static void combined(void) {
  region = NEXT_LINE("parallel");
#pragma omp parallel for num_threads(2)
  for (int i = 0; i < 2; ++i) {
    start_lap();
    work(region, i == 0 ? 50 : 20);
  }
  joined();
}

__attribute__((noinline)) static void sharing(void) {
  region = NEXT_LINE("parallel");
#pragma omp parallel num_threads(2)
  {
    start_lap();
    int row = NEXT_LINE("for");
#pragma omp for schedule(static)
    for (int i = 0; i < 2; ++i) work(row, 20 + 20 * i);
    lap(row, kWait);

    row = NEXT_LINE("for");
#pragma omp for schedule(dynamic)
    for (int i = 0; i < 3; ++i) work(row, 20);
    lap(row, kWait);

    row = NEXT_LINE("sections");
#pragma omp sections
    {
#pragma omp section
      work(row, 40);
#pragma omp section
      work(row, 20);
    }
    lap(row, kWait);

    row = NEXT_LINE("single");
#pragma omp single
    work(row, 30);
    lap(row, kWait);

    work(region, 20 * omp_get_thread_num());
    row = NEXT_LINE("barrier");
#pragma omp barrier
    lap(row, kWait);

    row = NEXT_LINE("critical");
#pragma omp critical(named)
    {
      lap(row, kWait);
      work(row, 30);
    }

    work(region, 1);
  }
  joined();
}

__attribute__((noinline)) static void locking(void) {
  region = NEXT_LINE("parallel");
#pragma omp parallel num_threads(2)
  {
    start_lap();
    lap(region, kWork);
    const int row = NEXT_LINE("lock");
    omp_set_lock(&lock);
    lap(row, kWait);
    work(row, 30);
    omp_unset_lock(&lock);
    lap(region, kWork);
  }
  joined();
}

int main(void) {
  omp_init_lock(&lock);
  for (int step = 0; step < 3; ++step) {
    sharing();
    nap(30);
    combined();
    nap(30);
    locking();
  }
  print_rows();
}
