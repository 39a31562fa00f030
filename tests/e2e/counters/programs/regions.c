#include <omp.h>
#include <string.h>

#include "touch.h"

__attribute__((noinline)) static void recurse(int depth) {
#pragma omp parallel num_threads(1)
  {
    if (depth > 1) recurse(depth - 1);
    touch(10000);
  }
}

__attribute__((noinline)) static void leave_tasks(void) {
#pragma omp parallel num_threads(2)
#pragma omp single nowait
  for (int i = 0; i < 10; ++i) {
#pragma omp task
    touch(3000);
  }
}

int main(int argc, char** argv) {
  if (argc > 1 && strcmp(argv[1], "tasks") == 0) {
    leave_tasks();
    touch(5000);
    return 0;
  }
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
