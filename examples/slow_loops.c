// A loop for each kind of advice. Where the remedy is an edit, -DMENDED makes it.
//
// usage: slow_loops LOOP SECONDS
// Runs the loop for that much CPU time, and prints how many steps it made in a second. Each step
// also has a part that no advice is about, as in a real program. The data fits in the cache.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { kRoom = 1024 };

// Not constants, so that the compiler knows no more than it would in a real program.
int size = kRoom;
int fields = 3;
int particles = kRoom / 4;
double scale = 1.7;
double total;
_Alignas(64) double in[kRoom + 16], out[kRoom + 16];
int position[kRoom];

#define KERNEL __attribute__((noinline)) void

KERNEL polynomial(void) {
  for (int i = 0; i < size; ++i) {  // polynomial
    const double x = in[i];
    out[i] = 1 + x * (2 + x * (3 + x * (4 + x * (5 + x * (6 + x * (7 + x * 8))))));
  }
}

KERNEL sum(void) {
  double so_far = 0;
#ifdef MENDED
#pragma omp simd reduction(+ : so_far)
#endif
  for (int i = 0; i < size; ++i) so_far += in[i] * in[i];  // sum
  total = so_far;
}

KERNEL lengths(void) {
  for (int i = 0; i < size; ++i) out[i] = sqrt(1 + in[i] * in[i]);  // lengths
}

KERNEL near(void) {
#ifdef MENDED
  for (int i = 0; i < size; ++i) out[i] = in[i] < 1.2 * 1.2 ? 1 : 0;
#else
  for (int i = 0; i < size; ++i) out[i] = sqrt(in[i]) < 1.2 ? 1 : 0;  // near
#endif
}

KERNEL divide(void) {
#ifdef MENDED
  const double inverse = 1 / scale;
  for (int i = 0; i < size; ++i) out[i] = in[i] * inverse;
#else
  for (int i = 0; i < size; ++i) out[i] = in[i] / scale;              // divide
#endif
}

KERNEL cubes(void) {
#ifdef MENDED
  for (int i = 0; i < size; ++i) out[i] = in[i] * in[i] * in[i];
#else
  for (int i = 0; i < size; ++i) out[i] = pow(in[i], 3);              // cubes
#endif
}

KERNEL waves(void) {
  for (int i = 0; i < size; ++i) out[i] = sin(in[i]);  // waves
}

// Too few fields to fill a vector.
KERNEL rows(void) {
#ifdef MENDED
  for (long i = 0; i < (long)particles * fields; ++i) out[i] = 0.5 * out[i] + in[i];
#else
  for (long particle = 0; particle < particles; ++particle) {
    for (long field = 0; field < fields; ++field) {  // rows
      const long i = particle * fields + field;
      out[i] = 0.5 * out[i] + in[i];
    }
  }
#endif
}

KERNEL blend(double* to, const double* from) {
  for (int i = 0; i < size; ++i) to[i] = 0.5 * from[i] + 1;  // overlap
}

// Reads what it wrote an iteration before.
KERNEL overlap(void) {
#ifdef MENDED
  blend(out, in);
#else
  blend(out + 1, out);
#endif
}

KERNEL look_up(void) {
  const int count = size;
#ifdef MENDED
  for (int i = 0; i < count; ++i) out[i] = 2 * in[i];  // `in` is kept in the order of its use
#else
  for (int i = 0; i < count; ++i) out[i] = 2 * in[position[i]];  // look_up
#endif
}

KERNEL smooth(void) {
  double level = 0;
  for (int i = 0; i < size; ++i) {  // smooth
    level = 0.9 * level + in[i];
    out[i] = level;
  }
}

unsigned long seed = 1;

KERNEL the_rest(void) {
  unsigned long state = seed;
  for (int i = 0; i < size / 8; ++i) state = state * state + 12345;
  seed = state;
}

static const struct {
  const char* name;
  void (*run)(void);
} kLoops[] = {
    {"polynomial", polynomial}, {"sum", sum},       {"lengths", lengths}, {"divide", divide},
    {"cubes", cubes},           {"waves", waves},   {"rows", rows},       {"overlap", overlap},
    {"look_up", look_up},       {"smooth", smooth}, {"near", near}};
enum { kLoopCount = sizeof kLoops / sizeof *kLoops };

static double cpu_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

static double steps_a_second(void (*loop)(void), double seconds) {
  const double start = cpu_seconds();
  long steps = 0;
  do {
    for (int i = 0; i < 1000; ++i, ++steps) {
      loop();
      the_rest();
    }
  } while (cpu_seconds() - start < seconds);
  return (double)steps / (cpu_seconds() - start);
}

int main(int argc, char** argv) {
  for (int i = 0; i < kRoom; ++i) {
    in[i] = 1 + (double)i / kRoom;
    position[i] = i * 37 % kRoom;
  }
  for (int i = 0; argc == 3 && i < kLoopCount; ++i) {
    if (strcmp(argv[1], kLoops[i].name) != 0) continue;
    printf("%.0f\n", steps_a_second(kLoops[i].run, strtod(argv[2], NULL)));
    return 0;
  }
  fputs("usage: slow_loops LOOP SECONDS\nThe loops are:", stderr);
  for (int i = 0; i < kLoopCount; ++i) fprintf(stderr, " %s", kLoops[i].name);
  fputs("\n", stderr);
  return 2;
}
