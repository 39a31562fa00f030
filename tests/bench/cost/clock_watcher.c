// clock_watcher SECONDS: every OpenMP thread reads the clock for that long. A gap between two
// readings is time that something else had the core. Prints the gaps' share of all threads' time,
// and then the kilobytes that the process has resident.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double kShortestGap = 1e-6;

static double watch_clock(double seconds) {
  double gaps = 0;
  double last = omp_get_wtime();
  for (const double end = last + seconds; last < end;) {
    const double now = omp_get_wtime();
    if (now - last > kShortestGap) gaps += now - last;
    last = now;
  }
  return gaps;
}

// The counts in /proc/self/status are approximate; this file's are not.
static long resident_kilobytes(void) {
  FILE* file = fopen("/proc/self/smaps_rollup", "r");
  if (file == NULL) exit(1);
  char line[256] = "";
  while (strncmp(line, "Rss:", 4) != 0) {
    if (fgets(line, sizeof line, file) == NULL) exit(1);
  }
  fclose(file);
  return atol(line + 4);
}

int main(int argc, char** argv) {
  const double seconds = argc > 1 ? atof(argv[1]) : 1;
  double gaps = 0;
#pragma omp parallel reduction(+ : gaps)
  {
#pragma omp barrier
    gaps += watch_clock(seconds);
  }
  printf("%f %ld\n", gaps / seconds / omp_get_max_threads(), resident_kilobytes());
  return 0;
}
