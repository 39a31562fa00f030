#include "collector/launch/child.h"

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

#include "collector/procfs.h"
#include "db/error.h"
#include "inject/launchers.h"

namespace nestprof::collector {
namespace {

std::vector<char*> pointers(const std::vector<std::string>& words) {
  std::vector<char*> result;
  result.reserve(words.size() + 1);
  for (const std::string& word : words) result.push_back(const_cast<char*>(word.c_str()));
  result.push_back(nullptr);
  return result;
}

}  // namespace

ChildRunner::ChildRunner(bool is_task) : is_task_(is_task) {
  sigemptyset(&held_);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM,
                           SIGXCPU, SIGURG, SIGABRT}) {
    sigaddset(&held_, signal);
  }
  for (int signal = SIGRTMIN; signal <= SIGRTMAX; ++signal) sigaddset(&held_, signal);
  sigprocmask(SIG_BLOCK, &held_, &mask_before_);
  // With SIGCHLD ignored, the child's status would be thrown away.
  const struct sigaction by_default {};
  sigaction(SIGCHLD, &by_default, &child_action_before_);
}

ChildRunner::~ChildRunner() {
  // What came for a job that has ended must not cost its profile.
  const timespec no_wait{};
  while (sigtimedwait(&held_, nullptr, &no_wait) > 0) {
  }
  sigaction(SIGCHLD, &child_action_before_, nullptr);
  sigprocmask(SIG_SETMASK, &mask_before_, nullptr);
}

// A signal must not arrive twice: srun kills the job at a second SIGINT, and a program may write a
// checkpoint at each SIGUSR1. The terminal and the launchers signal a whole group of processes.
// The exception is Slurm signalling a batch script alone, which we are if it ended in `exec`.
bool ChildRunner::reached_child_too(const siginfo_t& signal) const {
  if (signal.si_code == SI_KERNEL) return signal.si_signo == SIGINT || signal.si_signo == SIGQUIT;
  const auto sender = procfs::task(signal.si_pid, signal.si_pid);
  if (!sender || sender->name == "nestprof" || !wire::is_launcher(sender->name)) return false;
  return is_task_ || signal.si_pid != getppid();
}

int ChildRunner::run(const std::vector<std::string>& command, const Environment& environment) {
  const std::vector<char*> argv = pointers(command);
  const std::vector<char*> variables = pointers(environment.entries());
  const pid_t child = fork();
  if (child < 0) throw Error("cannot start {}: {}", command.front(), std::strerror(errno));
  if (child == 0) {
    sigaction(SIGCHLD, &child_action_before_, nullptr);
    sigprocmask(SIG_SETMASK, &mask_before_, nullptr);
    execvpe(argv.front(), argv.data(), variables.data());
    // The file was there a moment ago, so "no such file" is about its interpreter.
    fmt::print(stderr, "nestprof: cannot run {}: {}.{}\n", command.front(), std::strerror(errno),
               errno == ENOENT ? " Check its #! line, and that it has no CRLF line ends." : "");
    _exit(126);
  }
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t signal{};
    const int number = sigwaitinfo(&held_, &signal);
    if (number < 0 || number == SIGCHLD) continue;
    was_interrupted_ |= number == SIGINT || number == SIGTERM || number == SIGQUIT;
    if (!reached_child_too(signal)) kill(child, number);
  }
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace nestprof::collector
