#include <stdio.h>
#include <stdlib.h>

struct Grid {
  int n;
  double* cells;
  double* edges;
  double weights[10];
};

double totals[30];

int main(void) {
  double* x = calloc(1000, sizeof *x);
  double y[200] = {0};
  double kept[5] = {0};
  double small[3] = {1, 2, 3};
  struct Grid grid = {100, calloc(100, sizeof(double)), calloc(7, sizeof(double))};

#pragma omp target data map(to : x [100:500]) map(from : y)  // region
  {
#pragma omp target map(tofrom : x [100:500]) map(from : y)  // present
    for (int i = 0; i < 200; ++i) y[i] = x[100 + i] + 1;
#pragma omp target update from(y [10:20]) to(x [100:50])  // update
#pragma omp target map(always, to : x [100:10])           // always
    x[100] = 0;
  }

#pragma omp target data map(to : y)  // only to
  {
    for (int step = 0; step < 5; ++step) {
#pragma omp target firstprivate(small)  // loop
      totals[step] = y[step] + small[1];
    }
  }

#pragma omp target enter data map(to : grid.weights, grid.cells [0:100], grid.edges [0:7])   // in
#pragma omp target exit data map(from : grid.cells [0:100], grid.edges [0:7], grid.weights)  // out
#pragma omp target enter data map(alloc : kept)                                              // leak
  printf("%g\n", totals[4]);
}
