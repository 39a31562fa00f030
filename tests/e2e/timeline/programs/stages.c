// Works in stages, and prints the name, start and end of each. With an argument, it is then killed.
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/programs/work.h"
#include "wall_clock.h"

__attribute__((noipa)) static void set_up(void) { work_for(0.3); }
__attribute__((noipa)) static void rest(void) { usleep(400000); }
__attribute__((noipa)) static void solve(void) { work_for(0.6); }

__attribute__((noipa)) static void read_input(void) {
  static char buffer[1 << 22];
  const int zeros = open("/dev/zero", O_RDONLY);
  for (const double end = cpu_seconds() + 0.3; cpu_seconds() < end;) {
    if (read(zeros, buffer, sizeof buffer) < 0) return;
  }
}

static void stage(const char* name, void (*work)(void)) {
  const long long start = wall_clock();
  work();
  printf("%s %lld %lld\n", name, start, wall_clock());
  fflush(stdout);
}

int main(int argc, char** argv) {
  stage("set_up", set_up);
  stage("rest", rest);
  stage("read_input", read_input);
  stage("solve", solve);
  if (argc > 1) raise(SIGKILL);
}
