// Tasks that run in a taskwait and in a region's closing barrier, where they are work.

#include "stopwatch.h"

static void run_task(int row, int milliseconds) {
  lap(region, kWait);
  work(row, milliseconds);
}

int main(void) {
  for (int step = 0; step < 3; ++step) {
    region = NEXT_LINE("parallel");
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) {
      start_lap();
    } else {
      start_lap();
      for (int i = 0; i < 3; ++i) {
        const int row = NEXT_LINE("task");
#pragma omp task
        run_task(row, 30);
      }
      lap(region, kWork);  // making the tasks
#pragma omp taskwait
      lap(region, kWait);
      for (int i = 0; i < 3; ++i) {
        const int row = NEXT_LINE("task");
#pragma omp task
        run_task(row, 20);
      }
      lap(region, kWork);
    }
    joined();
    nap(30);
  }
  print_rows();
}
