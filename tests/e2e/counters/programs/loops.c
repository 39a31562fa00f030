// Two loops that take turns, each far shorter than a tick of the clock. With an argument they
// compute: one waits for each division, and the other has no need to wait.
#include "touch.h"

enum { kSteps = 1000, kFew = 30, kMany = 90, kTrips = 100000 };

static void fault(void) {
  const long page = sysconf(_SC_PAGESIZE);
  const size_t bytes = (kFew + kMany) * page;
  volatile char* memory =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) abort();
  madvise((void*)memory, bytes, MADV_NOHUGEPAGE);
  for (long index = 0; index < kFew; ++index) {  // few
    memory[index * page] = 1;
  }
  for (long index = kFew; index < kFew + kMany; ++index) {  // many
    memory[index * page] = 2;
  }
  munmap((void*)memory, bytes);
}

static volatile double quotient = 3;

static void compute(void) {
  double value = quotient;
  for (long index = 0; index < 5 * kTrips; ++index) {  // waiting
    value = 7 / value;
  }
  quotient = value;
  for (long index = 0; index < 20 * kTrips; ++index) {  // flowing
    __asm__ volatile("nop; nop; nop; nop");
  }
}

int main(int argc, char** argv) {
  (void)argv;
  for (int step = 0; step < kSteps; ++step) {
    argc > 1 ? compute() : fault();
  }
  return 0;
}
