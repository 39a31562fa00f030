#include <math.h>

void apart(long n, double* restrict a, double* restrict b) {
  for (long i = 0; i < n; i++) {
    a[i] += 3 * b[i];
  }
}

void overlapping(long n, double* a, double* b) {
  for (long i = 0; i < n; i++) {
    a[i] += 3 * b[i];
  }
}

void rows(long n, long m, float* restrict a, float* restrict b) {
  for (long j = 0; j < m; j++) {
    for (long i = 0; i < n; i++) {
      a[j * n + i] += 3 * b[i];
    }
  }
}

// Only the first copy can be vectorised, and the second is not its remainder.
static inline void shifted(long n, double* a, long distance) {
  for (long i = 0; i < n; i++) {
    a[i + distance] = a[i] * 3;
  }
}

void inlined_twice(long n, double* a) {
  shifted(n, a, -1);
  shifted(n, a, 1);
}

// Unswitching makes a copy for each arm, and the second is not the first's fall-back.
void unswitched(long n, double* restrict a, double* restrict b, int mode) {
  for (long i = 0; i < n; i++) {
    if (mode) {
      a[i] = b[i] * 3;
    } else {
      a[i + 1] = a[i] * b[i];
    }
  }
}

void roots(long n, double* restrict a, double* restrict b) {
  for (long i = 0; i < n; i++) {
    a[i] = sqrt(b[i]) + exp(b[i]);
  }
}

double dot(long n, double* a, double* b) {
  double sum = 0;
  for (long i = 0; i < n; i++) {
    sum += a[i] * b[i];
  }
  return sum;
}
