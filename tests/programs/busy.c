// busy SECONDS [STATUS]: works, then exits with STATUS, or dies of signal -STATUS.
#include <signal.h>
#include <stdlib.h>

#include "work.h"

int main(int argc, char** argv) {
  work_for(argc > 1 ? atof(argv[1]) : 0.1);
  const int status = argc > 2 ? atoi(argv[2]) : 0;
  if (status < 0) raise(-status);
  return status;
}
