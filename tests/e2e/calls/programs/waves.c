// libm picks its code for sin by the processor, and ends log with a jump.
#include <math.h>

#include "work.h"

int main(void) {
  while (cpu_seconds() < 0.2) {
    for (int i = 1; i < 100000; ++i) sink = sin(0.1 * i);
  }
  while (cpu_seconds() < 0.4) {
    for (int i = 1; i < 100000; ++i) sink = log(0.1 * i);
  }
  return 0;
}
