// Half of the run is one serial loop, which has only a small share of the threads' CPU time.
#include "work.h"

int main(void) {
  double x = sink;
  while (cpu_seconds() < 0.1) {
    for (int i = 0; i < kChunk; ++i) {  // loop: serial
      x = x * 0.25 + 3;
    }
  }
  sink = x;
#pragma omp parallel num_threads(24)
  {
    work_for(0.05);
    double y = sink;
    const double end = cpu_seconds() + 0.05;
    while (cpu_seconds() < end) {
      for (int i = 0; i < kChunk; ++i) y = y * 0.125 + 5;
    }
    sink = y;
  }
  return 0;
}
