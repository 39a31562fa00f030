// A second function called start.
#include "work.h"

__attribute__((noinline)) static void start() { work_for(0.2); }

void elsewhere() { start(); }
