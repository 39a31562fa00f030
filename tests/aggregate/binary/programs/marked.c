// Each loop's line has a mark: "outer" if it must have inner loops in the machine code, "inner" if
// it must have none, and "maybe" if the compiler may remove it. It is compiled, never run.
#include <math.h>

int next(int);

static inline void scale(int n, double* values, double factor) {
  for (int i = 0; i < n; ++i) {  // @inner
    values[i] *= factor;
  }
}

void scale_both(int n, double* a, double* b) {
  scale(n, a, 2);
  scale(n + 1, b, 3);
}

void stencil(int n, double* out, const double* in) {
#pragma omp parallel for
  for (int i = 1; i < n; ++i) {    // @outer
    for (int j = 1; j < n; ++j) {  // @inner
      out[i * n + j] = in[i * n + j - 1] + in[(i - 1) * n + j];
    }
  }
}

double uneven(int n, const double* values) {
  double sum = 0;
#pragma omp parallel
  {
    /* for (;;) in a comment is no loop */
#pragma omp for schedule(dynamic, 4) reduction(+ : sum)
    for (int i = 0; i < n; ++i) {  // @inner
      sum += sqrt(values[i]);
    }
#pragma omp for schedule(guided) reduction(+ : sum)
    for (int i = 0; i < n; ++i) {  // @outer
#pragma omp simd reduction(+ : sum)
      for (int j = 0; j < i; ++j) {  // @inner
        sum += values[j] * values[i];
      }
    }
  }
  return sum;
}

void collapsed(int n, float* grid) {
#pragma omp parallel for collapse(2)
  for (int i = 0; i < n; ++i) {  // @inner
    for (int j = 0; j < n; ++j) {
      grid[i * n + j] += (float)next(i);
    }
  }
}

void with_short_inner_loop(int n, double (*points)[3], const double* weights) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {    // @any
    for (int k = 0; k < 3; ++k) {  // @maybe
      points[i][k] = points[i][k] * weights[k] + points[i][k] / weights[k + 3];
    }
  }
}

int converge(int x) {
  while (x > 100) {  // @outer
    x = next(x - 1);
    do {  // @inner
      x = next(x);
    } while (x % 7 != 0);
    x = next(x + 1);
  }
  return x;
}

void time_steps(int steps, int n, double* a) {
  for (int step = 0; step < steps; ++step) {  // @outer
    scale(n, a, next(step));
    for (int i = 1;  // @inner
         i < n;      // and on
         ++i)
      a[i] += a[i - 1];
  }
}
