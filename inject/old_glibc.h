// What glibc lacks before 2.30. The build includes this in every file, and only where it is needed.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

static inline pid_t gettid(void) { return (pid_t)syscall(SYS_gettid); }
