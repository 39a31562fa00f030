// Opens a region while the loader's lock is held, in which a worker is the first to use a
// construct.

#include <omp.h>

int entries;
static omp_lock_t lock;

__attribute__((constructor)) static void start(void) {
  omp_init_lock(&lock);
#pragma omp parallel num_threads(2)  // in constructor
  if (omp_get_thread_num() == 1) {
    omp_set_lock(&lock);
    ++entries;
    omp_unset_lock(&lock);
  }
}

// Both the region and its barrier are tail calls.
void step(void) {
#pragma omp parallel num_threads(2)  // step
  {
#pragma omp atomic
    ++entries;
#pragma omp barrier
  }
}
