// Control flow that misleads a loop finder. It is compiled, never run.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

int next(int);
void visit(int);
_Noreturn void give_up(const char*);
__attribute__((cold)) int rarely(int);

__attribute__((noinline)) static void die(int code) {
  fprintf(stderr, "failed: %d\n", code);
  exit(code);
}

void multiply(int n, double* restrict c, const double* a, const double* b) {
  for (int i = 0; i < n; ++i)
    for (int k = 0; k < n; ++k)
      for (int j = 0; j < n; ++j) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// clang-format off
#define WORK(n) case n: for (int i = next(n); i > 0; i = next(i + n)) visit(i * n); break

int interpret(const unsigned char* code, int n) {
  int total = 0;
  for (int pc = 0; pc < n; ++pc) {
    switch (code[pc]) {
      WORK(1); WORK(2); WORK(3); WORK(5);
      case 4: total += next(total); break;
      case 6: total *= 7; continue;
      case 7: return total;
      case 8:
        switch (next(pc)) {
          WORK(10); WORK(11); WORK(12); WORK(13); WORK(14); WORK(15);
          default: total -= 2;
        }
        break;
      default: die(pc);
    }
    visit(total);
  }
  return total;
}

void switch_without_check(unsigned state) {
  while ((state = next(state)) != 0) {
    switch (state & 7) {
      WORK(0); WORK(1); WORK(2); WORK(3); WORK(4); WORK(5); WORK(6); WORK(7);
    }
  }
}

void switch_with_cold_first_case(int kind) {
  switch (kind) {
    case 0: abort();
    WORK(1); WORK(2); WORK(3); WORK(4); WORK(5); WORK(6);
  }
}

void switch_with_impossible_default(int kind) {
  switch (kind) {
    WORK(0); WORK(1); WORK(2); WORK(4); WORK(5); WORK(6);
    default: __builtin_unreachable();
  }
}
// clang-format on

int threaded(const unsigned char* code) {
  static const void* const labels[] = {&&add, &&spin, &&stop};
  int total = 0;
  for (;;) {
    goto* labels[*code++];
  add:
    total += next(total);
    continue;
  spin:
    while (next(total) > 0) visit(total);
  }
stop:
  return total;
}

double checked(const double* values, int rows, int columns) {
  double sum = 0;
  for (int i = 0; i < rows; ++i) {
    if (next(i) < 0) give_up("row");
    for (int j = 0; j < columns; ++j) {
      assert(values[j] >= 0);
      if (values[j] > 1e9) abort();
      if (values[j] == 42) die(j);
      sum += values[i * columns + j];
    }
  }
  return sum;
}

int with_cold_loop(int n) {
  int total = 0;
  for (int i = 0; i < n; ++i) {
    total += next(i);
    if (total < 0) {
      do {
        total = rarely(total);
      } while (total < 0);
    }
  }
  return total;
}

int retry(int n) {
again:
  for (int i = 0; i < n; ++i) {
    for (int j = next(i); j > 0; j = next(j)) {
      if (j == 5) goto again;
      if (j == 6) goto done;
    }
  }
done:
  return n;
}

int two_entries(int x) {
  if (next(x)) goto second;
  for (;;) {
    visit(x);
    x = next(x + 1);
  second:
    visit(-x);
    visit(x + 2);
    visit(x + 3);
    if (next(x) == 3) return x;
  }
}

int tail_call(int (*callback)(int), int n) {
  while (next(n) > 0) --n;
  return callback(n);
}

void forever(void) {
  for (;;) visit(next(0));
}

float search(const float* values, int n, float wanted) {
  int low = 0;
  while (low < n) {
    const int middle = (low + n) / 2;
    if (values[middle] < wanted) {
      low = middle + 1;
    } else {
      n = middle;
    }
  }
  return values[low];
}

void smooth(int n, float* out, const float* in) {
#pragma omp parallel for schedule(dynamic, 4)
  for (int i = 1; i < n; ++i) {
    for (int j = 1; j < n; ++j) out[i * n + j] = in[i * n + j - 1] + in[(i - 1) * n + j];
  }
}
