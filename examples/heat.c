// A plate with a hot spot cools by conduction and by radiation, for two seconds.
//
// Each step has loops of different characters for a profile to tell apart: a stencil, a loop that
// calls the maths library, a reduction, and a loop that runs on one thread while the others wait.

#include <math.h>
#include <omp.h>
#include <stdio.h>

enum { kSize = 1024, kBands = 16 };

static const double kSeconds = 2;
static const double kAmbient = 300;  // in kelvin
static const double kPeak = 1100;

typedef double Plate[kSize][kSize];

// Kept out of main, as they would be in a larger program, so that each has its own row.
#define KERNEL __attribute__((noinline)) static

KERNEL void heat_centre(Plate plate) {
#pragma omp parallel for
  for (int i = 0; i < kSize; ++i) {
    for (int j = 0; j < kSize; ++j) {
      const double distance = hypot(i - kSize / 2.0, j - kSize / 2.0) / kSize;
      plate[i][j] = kAmbient + (kPeak - kAmbient) * exp(-40 * distance * distance);
    }
  }
}

KERNEL void conduct(Plate from, Plate to) {
#pragma omp parallel for
  for (int i = 1; i < kSize - 1; ++i) {
    for (int j = 1; j < kSize - 1; ++j) {
      const double around = from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1];
      to[i][j] = 0.2 * (from[i][j] + around);
    }
  }
}

// Only the glowing middle radiates, so the threads that hold the outer rows have little to do.
KERNEL void radiate(Plate plate) {
#pragma omp parallel for
  for (int i = 0; i < kSize; ++i) {
    for (int j = 0; j < kSize; ++j) {
      if (plate[i][j] > 2 * kAmbient) plate[i][j] -= 1e-5 * pow(plate[i][j] / kAmbient, 4);
    }
  }
}

KERNEL double mean_temperature(Plate plate) {
  double sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < kSize; ++i) {
    for (int j = 0; j < kSize; ++j) sum += plate[i][j];
  }
  return sum / (kSize * kSize);
}

// Counts every eighth row into bands of temperature, on one thread.
KERNEL void count_bands(Plate plate, long bands[kBands]) {
  for (int i = 0; i < kSize; i += 8) {
    for (int j = 0; j < kSize; ++j) ++bands[(int)(plate[i][j] / (kPeak + 1) * kBands)];
  }
}

int main(void) {
  static Plate plates[2];
  heat_centre(plates[0]);
  heat_centre(plates[1]);

  long bands[kBands] = {0};
  double mean = 0;
  int steps = 0;
  for (const double end = omp_get_wtime() + kSeconds; omp_get_wtime() < end; ++steps) {
    Plate* next = &plates[(steps + 1) % 2];
    conduct(plates[steps % 2], *next);
    radiate(*next);
    mean = mean_temperature(*next);
    count_bands(*next, bands);
  }
  printf("%d steps on %d threads: mean %.1f K, %ld readings in the hottest band\n", steps,
         omp_get_max_threads(), mean, bands[kBands - 1]);
  return 0;
}
