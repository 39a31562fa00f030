// Never run: tests make up samples at its marks, which nm finds.
#include <string.h>

#define MARK(name) __asm__ volatile(".globl " #name "\n" #name ": nop")

__attribute__((noinline)) void sweep(double* a, int n) {
  MARK(in_sweep);
  for (int i = 0; i < n; i++) {  // outer
    MARK(in_outer);
    for (int j = 0; j < n; j++) {  // inner
      MARK(in_inner);
      a[i * n + j] *= 2;
    }
  }
}

__attribute__((noinline)) void serial(double* a, int n) {
  for (int i = 1; i < n; i++) {  // serial
    MARK(in_serial);
    a[i] += a[i - 1];
  }
}

__attribute__((noinline)) void copy(char** to, const char* from, int n) {
  for (int i = 0; i < n; i++) {  // copy
    memcpy(to[i], from, n);
  }
}

__attribute__((noinline)) void spread(double* a, int n) {
  MARK(in_spread);
#pragma omp parallel for
  for (int i = 0; i < n; i++) {  // first
    MARK(in_first);
    a[i] += 1;
  }
#pragma omp parallel for
  for (int i = 0; i < n; i++) {  // second
    MARK(in_second);
    a[i] *= 3;
  }
}

int main(void) {
  MARK(in_main);
  return 0;
}
