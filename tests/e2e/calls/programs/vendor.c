// A library whose work is in a function that stripping leaves without a name.
#include "work.h"

__attribute__((noinline)) static void inside(void) { work_for(0.2); }

void multiply(void) {
  inside();
  sink = 0;  // so that the call is no jump
}
