// stuck SECONDS: works that long, and makes the file ready.RANK. Then rank 1 sleeps for ever, and
// the others spin until there is a file called stop.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../../../programs/work.h"

__attribute__((noinline)) static void prepare(double seconds) { work_for(seconds); }

__attribute__((noinline)) static void spin(void) {
  while (access("stop", F_OK) != 0) work_for(0.02);
}

int main(int argc, char** argv) {
  const char* rank = getenv("SLURM_PROCID");
  prepare(argc > 1 ? atof(argv[1]) : 0.1);
  char name[32];
  snprintf(name, sizeof name, "ready.%s", rank ? rank : "0");
  fclose(fopen(name, "w"));
  while (rank && atoi(rank) == 1) pause();
  spin();
  puts("done");
  return 0;
}
