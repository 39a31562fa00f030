/* OpenMP's target directives. */
#include <stdio.h>

enum { N = 10000 };
double a[N], b[N];
struct Pair {
  double left[N];
  double right[N];
} pair;

int main(int argc, char** argv) {
  (void)argv;
  const int never = argc - 1;
  for (int i = 0; i < N; ++i) a[i] = i;
#pragma omp target data map(to : a) map(from : b)  // region
  {
    for (int step = 0; step < 3; ++step) {
#pragma omp target  // implicit
      for (int i = 0; i < N; ++i) b[i] = a[i] + step;
    }
#pragma omp target map(always, tofrom : a [0:5000])  // always
    a[0] = 5;
#pragma omp target update from(b)  // update
#pragma omp target update to(a) if (never)
  }
#pragma omp target update to(a)             // absent
#pragma omp target enter data map(to : a)   // first
#pragma omp target enter data map(to : a)   // second
#pragma omp target exit data map(from : a)  // early
#pragma omp target exit data map(from : a)  // last

  /* Members that arrive together leave together. */
#pragma omp target enter data map(to : pair.left, pair.right)  // members
#pragma omp target exit data map(delete : pair.left)           // delete
#pragma omp target update from(pair.right)                     // sibling
  printf("%g %g\n", a[0], b[10]);
  return 0;
}
