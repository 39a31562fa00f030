// Heat spreads along a rod, in OpenACC. One data region keeps the arrays on the GPU for all the
// steps. Without a GPU it runs on the host, and the profile shows what it would move.
//
//   nestprof run -o diffuse.db -- build/examples/diffuse
//   nestprof report diffuse.db --table data

#include <stdio.h>
#include <stdlib.h>

enum { kCells = 100000, kSteps = 50, kWatchedCells = 1000 };

static float conductivity[kCells];

// `flux[i]` is the heat that passes from cell i to the next one. None leaves at the ends.
static void step(double* heat, double* flux) {
#pragma acc parallel loop present(heat [0:kCells], flux [0:kCells]) copyin(conductivity)
  for (int i = 0; i < kCells; ++i) {
    flux[i] = i + 1 < kCells ? conductivity[i] * (heat[i] - heat[i + 1]) : 0;
  }
#pragma acc parallel loop present(heat [0:kCells], flux [0:kCells])
  for (int i = 0; i < kCells; ++i) heat[i] += (i > 0 ? flux[i - 1] : 0) - flux[i];
}

int main(void) {
  double* heat = calloc(kCells, sizeof(double));
  double* flux = calloc(kCells, sizeof(double));
  if (!heat || !flux) abort();
  heat[0] = 1;
  for (int i = 0; i < kCells; ++i) conductivity[i] = i % 2 ? 0.25f : 0.125f;

#pragma acc data copy(heat [0:kCells]) copyin(conductivity) create(flux [0:kCells])
  for (int done = 1; done <= kSteps; ++done) {
    step(heat, flux);
    if (done == kSteps / 2) {
#pragma acc update self(heat [0:kWatchedCells])
      printf("first_cell_halfway %.6f\n", heat[0]);
    }
  }

  double total = 0;
  for (int i = 0; i < kCells; ++i) total += heat[i];
  printf("first_cell %.6f\ntotal_heat %.6f\n", heat[0], total);
  free(flux);
  free(heat);
  return 0;
}
