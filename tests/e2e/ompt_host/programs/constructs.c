// Runs the case that its argument names, and tells what it measured.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "stopwatch.h"

enum { kCalls = 3 };

static int uneven(void) { return omp_get_thread_num() == 0 ? 60 : 10; }

static void add_share(struct Truth* truth, double start, double work) {
  add(&truth->work, work);
  add(&truth->wait, now() - start - work);
}

// The worker waits in each, the last too, and hears of that wait's end only after the sleep.
static struct Truth uneven_regions(void) {
  struct Truth truth = {"parallel", 0, kCalls, 0, 0};
  for (int call = 0; call < kCalls; ++call) {
    double ends[2];
    truth.line = __LINE__ + 1;
#pragma omp parallel num_threads(2)
    {
      add(&truth.work, nap(uneven()));
      ends[omp_get_thread_num()] = now();
    }
    truth.wait += 2 * now() - ends[0] - ends[1];
    nap(40);
  }
  return truth;
}

static void regions(void) {
  tell(uneven_regions());
  fflush(stdout);
  _exit(0);  // the runtime gets no chance to end its workers
}

static void* open_team(void* truth) {
  *(struct Truth*)truth = uneven_regions();
  return NULL;
}

static void host_threads(void) {
  struct Truth truths[2];
  pthread_t threads[2];
  for (int i = 0; i < 2; ++i) pthread_create(&threads[i], NULL, open_team, &truths[i]);
  for (int i = 0; i < 2; ++i) pthread_join(threads[i], NULL);
  tell((struct Truth){"parallel", truths[0].line, 2L * kCalls, truths[0].work + truths[1].work,
                      truths[0].wait + truths[1].wait});
}

static void worksharing(void) {
  struct Truth loop = {"for", 0, kCalls, 0, 0};
  struct Truth dynamic = loop;
  struct Truth single = {"single", 0, kCalls, 0, 0};
  struct Truth barrier = {"barrier", 0, kCalls, 0, 0};
  struct Truth region = {"parallel", __LINE__ + 1, 1, 0, 0};
#pragma omp parallel num_threads(2)
  for (int call = 0; call < kCalls; ++call) {
    double start = now();
    double work = 0;
#pragma omp atomic write
    loop.line = __LINE__ + 1;
#pragma omp for schedule(static)
    for (int i = 0; i < 2; ++i) work += nap(uneven());
    add_share(&loop, start, work);

    start = now(), work = 0;
#pragma omp atomic write
    dynamic.line = __LINE__ + 1;
#pragma omp for schedule(dynamic)
    for (int i = 0; i < 3; ++i) work += nap(i == 0 ? 60 : 5);
    add_share(&dynamic, start, work);

    start = now(), work = 0;
#pragma omp atomic write
    single.line = __LINE__ + 1;
#pragma omp single
    work = nap(40);
    add_share(&single, start, work);

    add(&region.work, nap(uneven()));
    start = now();
#pragma omp atomic write
    barrier.line = __LINE__ + 1;
#pragma omp barrier
    add_share(&barrier, start, 0);
  }
  const struct Truth parts[] = {loop, dynamic, single, barrier};
  for (int i = 0; i < 4; ++i) {
    tell(parts[i]);
    region.work += parts[i].work;
    region.wait += parts[i].wait;
  }
  tell(region);
}

static void sections(void) {
  struct Truth truth = {"sections", 0, 1, 0, 0};
#pragma omp parallel num_threads(2)
  {
    const double start = now();
    double work = 0;
#pragma omp atomic write
    truth.line = __LINE__ + 1;
#pragma omp sections
    {
#pragma omp section
      work += nap(120);
#pragma omp section
      work += nap(20);
    }
    add_share(&truth, start, work);
  }
  tell(truth);
}

static void nested(void) {
  omp_set_max_active_levels(2);
  struct Truth inner = {"parallel", 0, 2L * kCalls, 0, 0};
#pragma omp parallel num_threads(2)
  {
    const struct Truth mine = uneven_regions();
#pragma omp atomic write
    inner.line = mine.line;
    add(&inner.work, mine.work);
    add(&inner.wait, mine.wait);
  }
  tell(inner);
}

// Both threads run tasks in the region's last barrier, and one runs out of them early.
static void tasks(void) {
  struct Truth task = {"task", 0, 4, 0, 0};
  double starts[2];
  struct Truth region = {"parallel", __LINE__ + 1, 1, 0, 0};
#pragma omp parallel num_threads(2)
  {
    starts[omp_get_thread_num()] = now();
#pragma omp master
    for (int i = 0; i < task.calls; ++i) {
      task.line = __LINE__ + 1;
#pragma omp task
      add(&task.work, nap(i == 0 ? 240 : 30));
    }
  }
  region.work = task.work;
  region.wait = 2 * now() - starts[0] - starts[1] - task.work;
  tell(task);
  tell(region);
}

static void taskwait(void) {
  struct Truth truth = {"taskwait", 0, 1, 0, 0};
  int has_started = 0;
#pragma omp parallel num_threads(2)
#pragma omp master
  {
#pragma omp task shared(has_started)
    {
      __atomic_store_n(&has_started, 1, __ATOMIC_RELAXED);
      nap(200);
    }
    while (!__atomic_load_n(&has_started, __ATOMIC_RELAXED)) nap(1);
#pragma omp task untied
    truth.work = nap(80);
    const double start = now();
    truth.line = __LINE__ + 1;
#pragma omp taskwait
    truth.wait = now() - start - truth.work;
  }
  tell(truth);
}

static void descend(int depth, struct Truth* truth) {
  if (depth == 0) return;
  truth->line = __LINE__ + 1;
#pragma omp task
  {
    add(&truth->work, nap(30));
    descend(depth - 1, truth);
  }
#pragma omp taskwait
}

static void recursion(void) {
  struct Truth truth = {"task", 0, 5, 0, 0};
#pragma omp parallel num_threads(1)
  descend(5, &truth);
  tell(truth);
}

static void mutexes(void) {
  struct Truth critical = {"critical", 0, 2, 0, 0};
  struct Truth locking = {"lock", 0, 2, 0, 0};
  struct Truth ordered = {"ordered", 0, 2, 0, 0};
  omp_lock_t lock;
  omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
  {
    double start = now();
#pragma omp critical
    {
      critical.line = __LINE__ - 2;
      critical.wait += now() - start;
      critical.work += nap(100);
    }
#pragma omp barrier
    start = now();
    omp_set_lock(&lock);
    locking.line = __LINE__ - 1;
    locking.wait += now() - start;
    locking.work += nap(100);
    omp_unset_lock(&lock);
#pragma omp barrier
#pragma omp for ordered schedule(static, 1)
    for (int i = 0; i < 2; ++i) {
      start = now();
#pragma omp ordered
      {
        ordered.line = __LINE__ - 2;
        ordered.wait += now() - start;
        ordered.work += nap(100);
      }
    }
  }
  tell(critical);
  tell(locking);
  tell(ordered);
}

int main(int argc, char** argv) {
  const struct {
    const char* name;
    void (*run)(void);
  } cases[] = {{"regions", regions},         {"host_threads", host_threads},
               {"worksharing", worksharing}, {"sections", sections},
               {"nested", nested},           {"tasks", tasks},
               {"taskwait", taskwait},       {"recursion", recursion},
               {"mutexes", mutexes}};
  for (size_t i = 0; argc == 2 && i < sizeof cases / sizeof *cases; ++i) {
    if (strcmp(argv[1], cases[i].name) != 0) continue;
    cases[i].run();
    return EXIT_SUCCESS;
  }
  return EXIT_FAILURE;
}
