#include <spawn.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include "habits.h"

static void plain(void) {
  work(60);
  printf("worked, with HABIT=%s\n", getenv("HABIT") ? getenv("HABIT") : "");
}

static void wait_for_any(void) {
  for (int i = 1; i <= 3; ++i) {
    if (fork() != 0) continue;
    work(40);
    _exit(i);
  }
  int children = 0, statuses = 0;
  for (int status; wait(&status) > 0; ++children) statuses += WEXITSTATUS(status);
  printf("%d children, statuses %d, then %s\n", children, statuses, strerror(errno));
}

static void children(void) {
  char* words[] = {self, "plain", NULL};
  pid_t child = fork();
  if (child == 0) _exit(execv(self, words));
  printf("fork: %d\n", status_of(child));
  if ((child = vfork()) == 0) _exit(execv(self, words));
  printf("vfork: %d\n", status_of(child));
  if ((child = vfork()) == 0) _exit(execv("/no/such/program", words));
  printf("vfork in vain: %d\n", status_of(child));
  posix_spawn(&child, self, NULL, NULL, words, environ);
  printf("posix_spawn: %d\n", status_of(child));
  setenv("SELF", self, 1);
  printf("system: %d\n", system("\"$SELF\" plain"));
  work(60);
}

static void brief_children(void) {
  int failures = 0;
  for (int i = 0; i < 100; ++i) {
    const pid_t child = fork();
    if (child == 0) {
      work(2);
      _exit(0);
    }
    failures += status_of(child) != 0;
  }
  printf("%d failures\n", failures);
}

// Goes through each form of exec, after a failed call of it.
static void exec_chain(void) {
  const int form = arguments[0] ? atoi(arguments[0]) : 0;
  printf("form %d, HABIT=%s\n", form, getenv("HABIT") ? getenv("HABIT") : "");
  work(15);
  char next[] = {'1' + form, 0};
  char* words[] = {self, "exec_chain", next, NULL};
  setenv("HABIT", next, 1);
  for (int attempt = 0; attempt < 2 && form < 8; ++attempt) {
    const char* path = attempt == 0 ? "/dev/null" : self;
    if (form == 0) execv(path, words);
    if (form == 1) execvp(path, words);
    if (form == 2) execve(path, words, environ);
    if (form == 3) execvpe(path, words, environ);
    if (form == 4) execl(path, self, words[1], next, NULL);
    if (form == 5) execlp(path, self, words[1], next, NULL);
    if (form == 6) execle(path, self, words[1], next, NULL, environ);
    if (form == 7) fexecve(open(path, O_RDONLY | O_CLOEXEC), words, environ);
    printf("%s\n", strerror(errno));
  }
}

static void* work_and_exec(void* unused) {
  work(150);
  execl(self, self, "plain", NULL);
  return unused;
}

static void exec_from_thread(void) {
  work(60);
  pthread_join(start_thread(work_and_exec), NULL);
}

static void become(void) {
  work(100);
  execvp(arguments[0], arguments);
  raise(SIGKILL);
}

static atomic_int is_done;
static void* allocate(void* unused) {
  void* volatile memory = malloc(100000);
  free(memory);
  return unused;
}

static void* churn(void* unused) {
  while (!is_done) {
    pthread_join(start_thread(allocate), NULL);
    usleep(200);
  }
  return unused;
}

static void fork_among_threads(void) {
  const pthread_t threads[] = {start_thread(churn), start_thread(churn)};
  int failures = 0;
  for (int i = 0; i < 20; ++i) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      for (int j = 0; j < 4; ++j) pthread_join(start_thread(allocate), NULL);
      work(8);
      _exit(0);
    }
    failures += status_of(child) != 0;
  }
  is_done = 1;
  for (int i = 0; i < 2; ++i) pthread_join(threads[i], NULL);
  printf("%d failures\n", failures);
}

static void as_subreaper(void) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  execvp(arguments[0], arguments);
}

const struct habit process_habits[] = {{"plain", plain},
                                       {"wait_for_any", wait_for_any},
                                       {"children", children},
                                       {"brief_children", brief_children},
                                       {"exec_chain", exec_chain},
                                       {"exec_from_thread", exec_from_thread},
                                       {"become", become},
                                       {"fork_among_threads", fork_among_threads},
                                       {"as_subreaper", as_subreaper},
                                       {NULL, NULL}};
