// Causes known numbers of page faults, in the way that its argument names.
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

#include "touch.h"

static sem_t touched;

static void* touch_and_end(void* pages) {
  touch(*(long*)pages);
  expect(*(long*)pages);
  return NULL;
}

static void* touch_and_stay(void* pages) {
  touch_and_end(pages);
  sem_post(&touched);
  for (;;) pause();
}

static void* do_nothing(void* unused) { return unused; }

static void threads(void) {
  static long pages[] = {10000, 20000, 30000};
  pthread_t ending;
  pthread_t staying;
  sem_init(&touched, 0, 0);
  pthread_create(&ending, NULL, touch_and_end, &pages[0]);
  pthread_create(&staying, NULL, touch_and_stay, &pages[1]);
  touch_and_end(&pages[2]);
  pthread_join(ending, NULL);
  sem_wait(&touched);
}

static void forks(void) {
  touch(10000);
  if (fork() == 0) {
    touch(15000);
    expect(15000);
    exit(0);
  }
  wait(NULL);
  touch(10000);
  expect(20000);
}

static void churn(void) {
  for (int index = 0; index < 300; ++index) {
    pthread_t thread;
    pthread_create(&thread, NULL, do_nothing, NULL);
    pthread_join(thread, NULL);
  }
  threads();
}

// Every low descriptor becomes standard input, which must be left unread.
static void reuse_descriptors(void) {
  for (int number = 3; number < 20; ++number) dup2(STDIN_FILENO, number);
}

static void work_and_exec(const char* program) {
  while (clock() < CLOCKS_PER_SEC / 5) touch(1000);
  execlp(program, program, NULL);
  abort();
}

int main(int argc, char** argv) {
  const char* mode = argc > 1 ? argv[1] : "threads";
  if (strcmp(mode, "fork") == 0) {
    forks();
  } else if (strcmp(mode, "churn") == 0) {
    churn();
  } else if (strcmp(mode, "exec") == 0) {
    work_and_exec(argv[0]);
  } else if (strcmp(mode, "reuse") == 0) {
    reuse_descriptors();
  } else {
    threads();
  }
  if (strcmp(mode, "_exit") == 0) _exit(0);
  if (strcmp(mode, "kill") == 0) raise(SIGKILL);
  return 0;
}
