#include "inject/spawn.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "inject/wire.h"

namespace nestprof::wire {
namespace {

// fork, with no signal for the parent when the child ends.
long quiet_fork() { return syscall(SYS_clone, 0, 0, 0, 0, 0); }

}  // namespace

void spawn_collector(const char* const* argv, const char* const* environment, int listener) {
  // The program's handlers must not run in the copies. The collector keeps this mask, and so
  // outlives the SIGTERM that Slurm sends to every process of a step.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);

  const long child = quiet_fork();
  if (child == 0) {
    setsid();
    if (quiet_fork() == 0) {
      dup2(listener, kListenerFd);
      syscall(SYS_fcntl, kListenerFd, F_SETFD, 0);
      // srun waits for whoever holds a task's streams, and the loader might write to them.
      for (int stream = 0; stream < kListenerFd; ++stream) syscall(SYS_close, stream);
      syscall(SYS_execve, argv[0], argv, environment);
    }
    syscall(SYS_exit_group, 0);
  }
  if (child > 0) syscall(SYS_wait4, child, nullptr, __WCLONE, nullptr);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace nestprof::wire
