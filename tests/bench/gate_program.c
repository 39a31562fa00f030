// The program of scripts/gate-rates: fourteen loops of the kinds that simulations have, each over
// 1% of the run. With -DPLANT=N, the marked one does N% more work.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef PLANT
#define PLANT 0
#endif

#define KERNEL __attribute__((noinline)) static void

enum { kCells = 1 << 12, kLarge = 1 << 21, kSide = 64 };
static double a[kCells], b[kCells], c[kCells], field[kLarge], other[kLarge];
static int neighbour[kCells], bins[256];
double total;

static inline int cell(long i) { return (int)(i & (kCells - 1)); }

KERNEL relax(long n) {
  double x = total;
  for (long i = 0; i < n; ++i) x = 0.5 * x + a[cell(i)];  // planted
  total = x;
}

KERNEL smooth(long n) {
  for (long i = 0; i < n; ++i) b[cell(i)] = 0.25 * (a[cell(i - 1)] + a[cell(i + 1)]) + 0.5;
}

KERNEL stream(long n) {
  for (long i = 0; i < n; ++i) field[i & (kLarge - 1)] = 0.5 * other[i & (kLarge - 1)] + 1;
}

KERNEL divide(long n) {
  for (long i = 0; i < n; ++i) c[cell(i)] = a[cell(i)] / (b[cell(i)] + 2);
}

KERNEL root(long n) {
  for (long i = 0; i < n; ++i) c[cell(i)] = sqrt(a[cell(i)] + c[cell(i)]);
}

KERNEL power(long n) {
  for (long i = 0; i < n; ++i) b[cell(i)] = pow(a[cell(i)] + 1, 1.4);
}

KERNEL gather(long n) {
  for (long i = 0; i < n; ++i) c[cell(i)] = a[neighbour[cell(i)]] * b[cell(i)];
}

KERNEL count(long n) {
  for (long i = 0; i < n; ++i) ++bins[neighbour[cell(i)] & 255];
}

KERNEL dot(long n) {
  double sum = 0;
  for (long i = 0; i < n; ++i) sum += a[cell(i)] * b[cell(i)];
  total += sum;
}

KERNEL chase(long n) {
  int at = 0;
  for (long i = 0; i < n; ++i) at = neighbour[at];
  total += at;
}

KERNEL limit(long n) {
  for (long i = 0; i < n; ++i) c[cell(i)] = a[cell(i)] > b[cell(i)] ? 0.1 : b[cell(i)];
}

KERNEL transpose(long n) {
  for (long i = 0; i < n; ++i) c[cell(i)] = b[cell(i * kSide + i / kSide)];
}

KERNEL scatter(long n) {
  for (long i = 0; i < n; ++i) other[(i * 4099) & (kLarge - 1)] += a[cell(i)];
}

KERNEL draw(long n) {
  unsigned long seed = 1;
  for (long i = 0; i < n; ++i) seed = (seed ^ (seed >> 29)) * 6364136223846793005UL + 1;
  total += (double)(seed & 1);
}

int main(int argc, char** argv) {
  const int steps = argc > 1 ? atoi(argv[1]) : 20;
  const long n = 1000000;
  for (int i = 0; i < kCells; ++i) {
    a[i] = 1.0 / (i + 1);
    neighbour[i] = cell(i * 1237L + 1);
  }
  for (int step = 0; step < steps; ++step) {
    relax(n * 14 * (100 + PLANT) / 100);
    smooth(n * 14);
    stream(n * 12);
    divide(n * 8);
    root(n * 4);
    power(n);
    gather(n * 12);
    count(n * 10);
    dot(n * 16);
    chase(n * 6);
    limit(n * 8);
    transpose(n * 6);
    scatter(n);
    draw(n * 4);
  }
  printf("%d\n", total + c[1] + field[1] + bins[1] > 0);
}
