// The rarer ways into the runtime. Its argument picks one, and it prints what that computed.

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stopwatch.h"

static long total;
static void add(long amount) { __atomic_fetch_add(&total, amount, __ATOMIC_RELAXED); }

static void nested(void) {
  omp_set_max_active_levels(2);
  for (int i = 0; i < 3; ++i) {
#pragma omp parallel num_threads(2)  // outer
    {
#pragma omp parallel num_threads(2)  // inner
      {
        nap(10);
        add(1);
      }
      add(10);
    }
  }
}

static void* open_teams(void* parallel) {
  for (int i = 0; i < 5; ++i) {
#pragma omp parallel num_threads(2) if (parallel != NULL)  // team
    add(1);
  }
  return NULL;
}

static pthread_barrier_t together;

static void* open_teams_together(void* parallel) {
  pthread_barrier_wait(&together);
  open_teams(parallel);
  pthread_barrier_wait(&together);
  nap(200);  // so that no thread seems to have taken over from another
  return NULL;
}

static void teams(void) {
  pthread_t threads[3];
  pthread_barrier_init(&together, NULL, 3);
  for (int i = 0; i < 3; ++i)
    pthread_create(&threads[i], NULL, open_teams_together, i ? &total : NULL);
  for (int i = 0; i < 3; ++i) pthread_join(threads[i], NULL);
}

static void forking(void) {
  open_teams(NULL);
  if (fork() == 0) {
    open_teams(NULL);
    exit(0);
  }
  wait(NULL);
}

// Most instances go untimed.
static void frequent(void) {
  for (int i = 0; i < 1000000; ++i) {
#pragma omp parallel num_threads(1)  // frequent
    {
#pragma omp critical  // frequent critical
      add(1);
    }
  }
}

static void nowait(void) {
#pragma omp parallel num_threads(2)
  {
#pragma omp single nowait  // nowait single
    add(1);
#pragma omp for  // loop after single
    for (int i = 0; i < 2; ++i) nap(40);
    add(1);
  }
}

static int fibonacci(int n) {
  int a = 0;
  if (n < 2) return n;
#pragma omp task shared(a)  // recursive task
  a = fibonacci(n - 1);
  const int b = fibonacci(n - 2);
#pragma omp taskwait
  return a + b;
}

static void clauses(void) {
  long sum = 0;
  volatile unsigned long long size = 10;
#pragma omp parallel num_threads(2) reduction(task, + : sum)  // task reduction
  {
#pragma omp task in_reduction(+ : sum)
    sum += 1000;
  }
#pragma omp parallel for num_threads(2) schedule(guided, 3)  // combined guided
  for (int i = 0; i < 10; ++i) add(i);
#pragma omp parallel sections num_threads(2)
  {
    add(1);
#pragma omp section
    add(2);
  }
#pragma omp parallel num_threads(2)
  {
#pragma omp for ordered schedule(dynamic, 2)
    for (unsigned long long i = 0; i < size; ++i) {
#pragma omp ordered
      total = total * 3 % 1000003 + (long)i;
    }
#pragma omp for ordered(1) schedule(runtime)
    for (int i = 0; i < 10; ++i) {
#pragma omp ordered depend(sink : i - 1)
      total = total * 5 % 1000003 + i;
#pragma omp ordered depend(source)
    }
#pragma omp for reduction(task, + : sum) schedule(dynamic)
    for (int i = 0; i < 10; ++i) sum += i;
    int copied = 0;
#pragma omp single copyprivate(copied)
    copied = fibonacci(15);
    add(copied);
#pragma omp single
#pragma omp taskloop num_tasks(4) reduction(+ : sum)
    for (int i = 0; i < 100; ++i) sum += i;
  }
#pragma omp parallel num_threads(2)  // cancelled
  {
    if (omp_get_thread_num() == 0) {
#pragma omp cancel parallel
    }
#pragma omp barrier
    add(1000000);
  }
  add(sum);
}

// As GCC compiled a region before version 4.9.
void GOMP_parallel_start(void (*body)(void*), void* data, unsigned threads);
void GOMP_parallel_end(void);

static void old_body(void* unused) {
  (void)unused;
  nap(20 + 40 * omp_get_thread_num());
  add(1);
}

static void old(void) {
  GOMP_parallel_start(old_body, NULL, 2);
  old_body(NULL);
  GOMP_parallel_end();
}

int main(int argc, char** argv) {
  const struct {
    const char* name;
    void (*run)(void);
  } forms[] = {{"nested", nested}, {"teams", teams},     {"fork", forking}, {"frequent", frequent},
               {"nowait", nowait}, {"clauses", clauses}, {"old", old}};
  for (size_t i = 0; i < sizeof forms / sizeof *forms; ++i) {
    if (argc > 1 && strcmp(argv[1], forms[i].name) == 0) forms[i].run();
  }
  printf("%ld\n", total);
}
