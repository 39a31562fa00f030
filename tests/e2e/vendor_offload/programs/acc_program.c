// What a vendor's compiler would make of the directives in the comments, at these made-up lines.

#include "tests/doubles/acc_prof/runtime.h"

#define CLAUSES(...) ((struct Clause[]){__VA_ARGS__, {0}})

static double a[100], b[200], c[300], work[50], cells[40], kept[10], table[20];
static char descriptor[128];

int main(void) {
  // 10: data copy(a) copyin(b) copyout(c) create(work), to line 29; b is a Fortran array
  const struct Clause* region =
      CLAUSES({"a(:)", a, sizeof a, 1, 1}, {"b(1:200)", b, sizeof b, 1, 0, descriptor},
              {"c", c, sizeof c, 0, 1}, {"work", work, sizeof work});
  double_enter(acc_construct_data, 10, region);
  for (int step = 0; step < 4; ++step) {
    // 20: parallel copy(a, grid%cells), to line 25
    const struct Clause* kernel =
        CLAUSES({"a(:)", a, sizeof a, 1, 1}, {"grid%cells", cells, sizeof cells, 1, 1, NULL, 1});
    double_enter(acc_construct_parallel, 20, kernel);
    double_exit(acc_construct_parallel, 25, kernel);
  }
  // 26: kernels present(b)
  double_enter(acc_construct_kernels, 26, CLAUSES({"b", b, sizeof b, 0, 0, descriptor}));
  double_exit(acc_construct_kernels, 26, CLAUSES({"b", b, sizeof b, 0, 0, descriptor}));
  // 27 and 28: update self(a), and update device(a)
  double_update(27, 5, CLAUSES({"a", a, sizeof a, 0, 1}));
  double_update(28, 1, CLAUSES({"a", a, sizeof a, 1, 0}));
  double_exit(acc_construct_data, 29, region);

  // 30: enter data copyin(a, kept), and 31: exit data copyout(a)
  double_enter(acc_construct_enter_data, 30,
               CLAUSES({"a", a, sizeof a, 1}, {"kept", kept, sizeof kept, 1}));
  double_exit(acc_construct_exit_data, 31, CLAUSES({"a", a, sizeof a, 0, 1}));
  // 32: acc_copyin(table), and 33: exit data delete(table)
  double_copyin(32, CLAUSES({"table", table, sizeof table, 1}));
  double_exit(acc_construct_exit_data, 33, CLAUSES({"table", table, sizeof table}));
}
