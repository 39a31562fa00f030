/* OpenACC's directives and routines. libgomp merges uploads of up to 32 KiB, so arrays are larger.
 */
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 10000 };
double a[N], b[N], c[N];
double resident[N];
#pragma acc declare create(resident)

struct Mesh {
  int cells;
  double* volume;
} mesh;

__attribute__((noinline)) static void regions(int never) {
#pragma acc data copyin(a) copyout(b) create(c)  // outer
  {
    for (int step = 0; step < 3; ++step) {
#pragma acc parallel loop copy(a) present(b)  // inside
      for (int i = 0; i < N; ++i) b[i] = a[i] + never + step;
    }
#pragma acc update self(b [1000:5000])  // section
#pragma acc update device(a) if (never)
#pragma acc data copy(a) if (never)
    {
#pragma acc host_data use_device(c)  // address
      free(never ? c : NULL);
    }
  }
  for (int step = 0; step < 4; ++step) {
#pragma acc parallel loop  // implicit
    for (int i = 0; i < N; ++i) b[i] += 1;
  }
}

__attribute__((noinline)) static void counts(double* alias) {
#pragma acc enter data copyin(a)           // first
#pragma acc enter data copyin(a)           // second
#pragma acc enter data create(a)           // third
#pragma acc exit data copyout(a)           // early
#pragma acc exit data copyout(a) finalize  // final
#pragma acc update self(a) if_present      // absent
#pragma acc data copy(alias [0:N])         // declared
  {
#pragma acc update device(alias [0:N]) if_present  // refresh
  }
}

__attribute__((noinline)) static void members(void) {
#pragma acc enter data copyin(mesh)               // struct
#pragma acc enter data copyin(mesh.volume [0:N])  // member
#pragma acc exit data copyout(mesh.volume [0:N])  // detached
#pragma acc exit data delete (mesh)               // gone
}

__attribute__((noinline)) static void queues(int queue) {
#pragma acc enter data copyin(c) async(1)  // queued
  // clang-format off
#pragma acc parallel loop present(c) num_gangs(queue) async(queue) wait(1, 2, 3, 4, 5, 6, 7, 8) // tags
  // clang-format on
  for (int i = 0; i < N; ++i) c[i] = 7;
#pragma acc exit data copyout(c) async(2) wait(1, 3, 4, 5, 6, 7, 8, queue)  // waits
#pragma acc wait
}

__attribute__((noinline)) static int routines(void) {
  const double* device = acc_copyin(a, sizeof a);  // copyin
  const int same = device == acc_deviceptr(a);
  acc_update_self(a, sizeof a / 2);  // half
  acc_copyout(a, sizeof a);          // copyout
  acc_create(b, sizeof b);           // leak
  return same;
}

int main(int argc, char** argv) {
  (void)argv;
  for (int i = 0; i < N; ++i) a[i] = i;
  mesh.volume = calloc(N, sizeof(double));
  regions(argc - 1);
  counts(resident);
  members();
  queues(argc + 9);
  const int same = routines();
  printf("%g %g %d\n", b[10], c[10], same);
  return 0;
}
