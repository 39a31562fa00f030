#pragma once

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// A habit prints what it saw. A list of them ends with a null name.
struct habit {
  const char* name;
  void (*run)(void);
};
extern const struct habit signal_habits[], process_habits[], resource_habits[];

// This program's path, and the words after the habit's name.
extern char* self;
extern char** arguments;

// For roughly that long. It reads no clock, which would draw the scheduler's attention.
void work(int milliseconds);

// Writes the CPU time of the process and its children to cpu.txt, and exits with status 3.
_Noreturn void finish(void);

pthread_t start_thread(void* (*function)(void*));
void* working_thread(void* unused);
int status_of(pid_t child);
