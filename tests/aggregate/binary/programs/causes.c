// After each `@` stand the causes that its loop's scalar code must show, and no others.
#include <math.h>

#define EACH for (long i = 0; i < n; i++)
#define R restrict
#define LOOP(name, ...) void name(long n, __VA_ARGS__)

// clang-format off
typedef struct { double mass, rest[7]; } Particle;
typedef struct Link { struct Link* next; long value; } Link;
double outside(double);

LOOP(plain, double* R a, double* R b) { EACH a[i] = 2 * b[i] + a[i]; } // @
LOOP(branchy, double* R a, double* R b) { EACH if (b[i] > 0) a[i] = 1 / b[i]; } // @
LOOP(neighbours, double* R a, double* R b) { EACH a[i] = b[i] + b[i + 1] + b[i + 2]; } // @
LOOP(ahead, double* a) { EACH a[i] = a[i + 1] * 3; } // @
LOOP(backwards, float* R a, float* R b) { EACH a[n - i] = b[i] + 1; } // @
LOOP(pairs, double* R a, double* R b) { EACH a[i] = b[2 * i] - b[2 * i + 1]; } // @
LOOP(converts, double* R a, int* R k) { EACH a[i] = k[i]; } // @
LOOP(counter, double* a) { EACH a[i] = (double)i; } // @
LOOP(sum_ints, int* a, int* out) { int s = 0; EACH s += a[i]; *out = s; } // @
LOOP(count, int* a, int* out) { int s = 0; EACH if (a[i] == 7) s++; *out = s; } // @
LOOP(last, double* a, long* out) { long k = 0; EACH if (a[i] > 0) k = i; *out = k; } // @
LOOP(calls, double* a) { EACH a[i] = outside(a[i]); } // @call
LOOP(exponentials, double* R a, double* R b) { EACH a[i] = exp(b[i]); } // @call
LOOP(total, double* a, double* out) { double s = 0; EACH s += a[i]; *out = s; } // @reduction
LOOP(dot, float* a, float* b, float* out) { float s = 0; EACH s -= a[i] * b[i]; *out = s; } // @reduction
LOOP(product, double* a, double* out) { double s = 1; EACH s *= a[i]; *out = s; } // @reduction
LOOP(sum_of_calls, double* a, double* out) { double s = 0; EACH s += outside(a[i]); *out = s; } // @call, reduction
LOOP(prefix, double* a) { EACH a[i + 1] += a[i]; } // @recurrence
LOOP(running, int* R a, int* R b) { int s = 0; EACH a[i] = s += b[i]; } // @recurrence
LOOP(overlapping, double* a, double* b) { EACH { a[i + 1] = a[i] * b[i]; b[i] = 1; } } // @recurrence
LOOP(decay, double* a, double* out) { double s = 0; EACH s = 0.9 * s + a[i]; *out = s; } // @recurrence
LOOP(alternate, double* a, double* out) { double s = 0; EACH s = a[i] - s; *out = s; } // @recurrence
LOOP(logistic, double* x) { double y = *x; EACH y = 3.7 * y * (1 - y); *x = y; } // @recurrence
LOOP(hash, unsigned* a, unsigned* out) { unsigned s = 0; EACH s = s * 31 + a[i]; *out = s; } // @recurrence
LOOP(chase, Link* p, Link** out) { for (; p != out[1]; p = p->next) p->value = n; } // @recurrence, early exit
LOOP(search, double* a, long* out) { EACH if (a[i] < 0) { *out = i; return; } } // @early exit
LOOP(heavier, Particle* p) { EACH p[i].mass *= 3; } // @stride
LOOP(every_fifth, float* R a, float* R b) { EACH a[i] = b[5 * i] + 1; } // @stride
LOOP(gather, double* R a, double* R b, int* R k) { EACH a[i] = 3 * b[k[i]]; } // @indirect
LOOP(deposit, double* R a, double* R b, int* R k) { EACH a[k[i]] += b[i]; } // @indirect
LOOP(column, double* R a, long m) { EACH a[i * m] *= 3; } // @variable stride
