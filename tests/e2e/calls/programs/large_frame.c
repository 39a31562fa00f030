// A frame too large for the copy of the stack that a sample takes.
#include "work.h"

__attribute__((noinline)) void kernel(volatile char* buffer) {
  work_for(0.2);
  buffer[0] = 1;
}

__attribute__((noinline)) void hoard(void) {
  volatile char buffer[1 << 20];
  kernel(buffer);
}

int main(void) {
  work_for(0.1);
  hoard();
  return 0;
}
