// Spends its time in libm and libc, each called from one loop.
#include <math.h>
#include <string.h>

#include "work.h"

static char from[1 << 16];
static char to[1 << 16];

int main(void) {
  while (cpu_seconds() < 0.3) {
    for (int i = 0; i < 100000; ++i) {  // loop: pow
      sink = pow(i + 0.5, 1.7);
    }
  }
  while (cpu_seconds() < 0.6) {
    for (int i = 0; i < 1000; ++i) {  // loop: memcpy
      memcpy(to, from, sizeof to - (size_t)i);
    }
  }
  return to[0];
}
