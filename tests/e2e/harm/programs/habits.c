// habits NAME [WORD...]: does one of the things that profilers have been known to break.
#include "habits.h"

char* self;
char** arguments;
static volatile double sink;

__attribute__((noipa)) void work(int milliseconds) {
  double x = sink;
  for (long i = 0; i < milliseconds * 400000L; ++i) x = x * 0.5 + 1;
  sink = x;
}

static double seconds_of(int who) {
  struct rusage used;
  getrusage(who, &used);
  return used.ru_utime.tv_sec + used.ru_stime.tv_sec +
         (used.ru_utime.tv_usec + used.ru_stime.tv_usec) * 1e-6;
}

void finish(void) {
  FILE* file = fopen("cpu.txt", "w");
  fprintf(file, "%f\n", seconds_of(RUSAGE_SELF) + seconds_of(RUSAGE_CHILDREN));
  fclose(file);
  exit(3);
}

pthread_t start_thread(void* (*function)(void*)) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, function, NULL) != 0) abort();
  return thread;
}

void* working_thread(void* unused) {
  work(60);
  return unused;
}

int status_of(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

int main(int argc, char** argv) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  self = argv[0];
  arguments = argv + 2;
  const struct habit* lists[] = {signal_habits, process_habits, resource_habits};
  for (int i = 0; argc > 1 && i < 3; ++i) {
    for (const struct habit* habit = lists[i]; habit->name != NULL; ++habit) {
      if (strcmp(habit->name, argv[1]) != 0) continue;
      habit->run();
      finish();
    }
  }
  fputs("habits: no such habit\n", stderr);
  return 2;
}
