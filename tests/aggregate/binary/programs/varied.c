// Loops that compilers do and do not vectorise. Each innermost one starts on a line with `EACH`.
#include <math.h>
#include <stdint.h>

#define EACH for (long i = 0; i < n; i++)
#define R restrict
#define LOOP(name, ...) void name(long n, __VA_ARGS__)

// clang-format off
typedef struct { double x, y, z; } Point;
typedef struct { double re, im; } Complex;
typedef struct { double mass; int kind; char name[52]; } Particle;
typedef struct Link { struct Link* next; double value; } Link;
double outside(double);
void visit(long);

LOOP(add, double* R a, double* R b, double* R c) { EACH a[i] = b[i] + c[i]; }
LOOP(triad, double* R a, double* R b, double* R c, double s) { EACH a[i] = b[i] + s * c[i]; }
LOOP(saxpy, float* R y, float* R x, float s) { EACH y[i] += s * x[i]; }
LOOP(aliased, double* a, double* b, double* c) { EACH a[i] = b[i] * c[i]; }
LOOP(scale, float* a) { EACH a[i] *= 1.5F; }
LOOP(divide, double* R a, double* R b, double* R c) { EACH a[i] = b[i] / c[i]; }
LOOP(horner, double* R a, double* R x) { EACH a[i] = ((2 * x[i] + 3) * x[i] + 5) * x[i] + 7; }
LOOP(smooth, double* R a, double* R b) { EACH a[i] = (b[i] + b[i + 1] + b[i + 2]) * 0.3; }
LOOP(fill, double* a, double s) { EACH a[i] = s; }
LOOP(negate, double* R a, double* R b) { EACH a[i] = -b[i]; }
LOOP(magnitude, float* R a, float* R b) { EACH a[i] = fabsf(b[i]); }
LOOP(reverse, double* R a, double* R b) { EACH a[i] = b[n - i] + 1; }
LOOP(widen, double* R a, float* R b) { EACH a[i] = b[i]; }
LOOP(narrow, float* R a, double* R b) { EACH a[i] = (float)(b[i] * 2); }
LOOP(to_float, float* R a, int* R k) { EACH a[i] = (float)k[i]; }
LOOP(to_int, int* R k, float* R a) { EACH k[i] = (int)a[i]; }
LOOP(from_long, double* R a, long* R k) { EACH a[i] = (double)k[i]; }
LOOP(ramp, int* k) { EACH k[i] = 3 * (int)i; }
LOOP(add_ints, int* R a, int* R b, int* R c) { EACH a[i] = b[i] + c[i]; }
LOOP(multiply_shorts, int16_t* R a, int16_t* R b) { EACH a[i] = (int16_t)(a[i] * b[i]); }
LOOP(multiply_longs, long* R a, long* R b) { EACH a[i] *= b[i]; }
LOOP(mask_bytes, uint8_t* R a, uint8_t* R b) { EACH a[i] ^= b[i]; }
LOOP(average, uint8_t* R a, uint8_t* R b) { EACH a[i] = (uint8_t)((a[i] + b[i] + 1) >> 1); }
LOOP(shift, unsigned* a) { EACH a[i] = a[i] << 3 | a[i] >> 7; }
LOOP(clamp, int* a) { EACH a[i] = a[i] > 255 ? 255 : a[i]; }
LOOP(choose, float* R a, float* R b) { EACH a[i] = a[i] > b[i] ? a[i] : b[i]; }
LOOP(guarded, double* R a, double* R b) { EACH if (b[i] > 0) a[i] = 2 * b[i]; }
LOOP(pairs, double* R a, double* R b) { EACH a[i] = b[2 * i] - b[2 * i + 1]; }
LOOP(every_fifth, float* R a, float* R b) { EACH a[i] = b[5 * i] + 1; }
LOOP(column, double* R a, double* R b, long m) { EACH a[i * m] += b[i]; }
LOOP(lengths, double* R a, Point* R p) { EACH a[i] = p[i].x * p[i].x + p[i].y * p[i].y + p[i].z * p[i].z; }
LOOP(rotate, Complex* R a, Complex* R b) { EACH a[i] = (Complex){b[i].re * 3 - b[i].im, b[i].re + b[i].im * 3}; }
LOOP(heavier, Particle* p) { EACH p[i].mass *= 2; }
LOOP(copy_some, Particle* R a, Particle* R b) { EACH if (b[i].kind) a[i] = b[i]; }
LOOP(gather, double* R a, double* R b, int* R k) { EACH a[i] = 2 * b[k[i]]; }
LOOP(scatter, double* R a, double* R b, int* R k) { EACH a[k[i]] = 2 * b[i]; }
LOOP(histogram, int* R h, uint8_t* R k) { EACH h[k[i]]++; }
LOOP(deposit, double* R a, double* R b, int* R k) { EACH a[k[i]] += b[i]; }
LOOP(roots, double* R a, double* R b) { EACH a[i] = sqrt(b[i]); }
LOOP(floors, double* R a, double* R b) { EACH a[i] = floor(b[i]); }
LOOP(exponentials, double* R a, double* R b) { EACH a[i] = exp(b[i]); }
LOOP(calls_out, double* a) { EACH a[i] = outside(a[i]) + 1; }
LOOP(visits, int step) { EACH visit(i * step); }
LOOP(modulo, int* R a, int* R b) { EACH a[i] %= b[i]; }
LOOP(by_seven, unsigned* a) { EACH a[i] /= 7; }
LOOP(extended, long double* R a, long double* R b) { EACH a[i] *= b[i]; }
LOOP(prefix, double* a) { EACH a[i + 1] += a[i]; }
LOOP(prefix_ints, int* a) { EACH a[i + 1] += a[i]; }
LOOP(far_apart, float* a) { EACH a[i + 64] = a[i] + 1; }
LOOP(ahead, double* a) { EACH a[i] = a[i + 1] * 2; }
LOOP(filter, double* R a, double* R b, double y) { EACH a[i] = y = 0.9 * y + b[i]; }
LOOP(thomas, double* R c, double* R b) { EACH c[i + 1] = 1 / (b[i] - c[i]); }
LOOP(fibonacci, long* a) { EACH a[i + 2] = a[i + 1] + a[i]; }
LOOP(randoms, uint64_t* a, uint64_t s) { EACH a[i] = s = s * 6364136223846793005U + 1; }
LOOP(logistic, double* x) { double y = *x; EACH y = 3.7 * y * (1 - y); *x = y; }
LOOP(compact, double* R a, double* R b) { EACH if (b[i] > 0) *a++ = b[i]; }
LOOP(volatiles, volatile double* a) { EACH a[i] += 1; }
LOOP(dot, double* a, double* b, double* out) { double s = 0; EACH s += a[i] * b[i]; *out = s; }
LOOP(norm, float* a, float* out) { float s = 0; EACH s += a[i] * a[i]; *out = s; }
LOOP(total, double* a, double* out) { double s = 0; EACH s += a[i]; *out = s; }
LOOP(product, double* a, double* out) { double s = 1; EACH s *= a[i]; *out = s; }
LOOP(largest, double* a, double* out) { double s = 0; EACH s = a[i] > s ? a[i] : s; *out = s; }
LOOP(sum_ints, int* a, int* out) { int s = 0; EACH s += a[i]; *out = s; }
LOOP(least_int, int* a, int* out) { int s = 0; EACH s = a[i] < s ? a[i] : s; *out = s; }
LOOP(count, int* a, int* out) { int s = 0; EACH s += a[i] == 7; *out = s; }
LOOP(hash, uint8_t* a, unsigned* out) { unsigned s = 0; EACH s = s * 31 + a[i]; *out = s; }
LOOP(search, double* a, long* out) { EACH if (a[i] < 0) { *out = i; return; } }
LOOP(compare, int* a, int* b, long* out) { EACH if (a[i] != b[i]) { *out = i; return; } }
LOOP(chase, Link* p, double* out) { double s = 0; EACH { s += p->value; p = p->next; } *out = s; }
LOOP(follow, int* next, int* out) { int k = 0; EACH k = next[k]; *out = k; }
LOOP(orbit, Complex* R z, double* R a) { double x = 0, y = 0; EACH { x = x * 0.5 + z[i].re; y = y * 0.5 + z[i].im; a[i] = x * y; } }
void rows(long n, long m, double* R a, double* R b) {
  for (long j = 1; j < m; j++)
    EACH a[j * n + i] = b[j * n + i - n] + b[j * n + i + n] - 2 * b[j * n + i];
}
