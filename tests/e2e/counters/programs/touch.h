#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

// Causes one page fault for each page.
static inline void touch(long pages) {
  const long page = sysconf(_SC_PAGESIZE);
  const size_t bytes = pages * page;
  void* memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) abort();
  madvise(memory, bytes, MADV_NOHUGEPAGE);
  for (long index = 0; index < pages; ++index) ((volatile char*)memory)[index * page] = 1;
  munmap(memory, bytes);
}

// Says how many faults the calling thread should have.
static inline void expect(long pages) { dprintf(STDOUT_FILENO, "%d %ld\n", gettid(), pages); }
