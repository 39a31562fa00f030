#include <omp.h>

#include "touch.h"

__attribute__((noinline)) static void recurse(int depth) {
#pragma omp parallel num_threads(1)
  {
    if (depth > 1) recurse(depth - 1);
    touch(10000);
  }
}

int main(int argc, char** argv) {
  (void)argv;
  if (argc > 1) {
    recurse(argc + 1);
    return 0;
  }
  for (int step = 0; step < 4; ++step) {
#pragma omp parallel num_threads(2)  // uneven
    touch(5000L * (omp_get_thread_num() + 1));
    touch(2000);
  }
#pragma omp parallel num_threads(2)  // even
  {
    touch(12000);
    expect(omp_get_thread_num() == 0 ? 40000 : 52000);
  }
  return 0;
}
