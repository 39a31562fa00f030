#pragma once

#include <csignal>
#include <string>
#include <vector>

#include "collector/environment.h"

namespace nestprof::collector {

// Runs commands as if we were not there: with our streams, signal mask and ignored signals. While
// it exists, signals that would end us are held back, and passed on to the command that runs.
class ChildRunner {
 public:
  // `is_task`: srun or mpirun started this process.
  explicit ChildRunner(bool is_task);
  ~ChildRunner();
  ChildRunner(const ChildRunner&) = delete;
  ChildRunner& operator=(const ChildRunner&) = delete;

  // Returns its exit status, or 128+N after signal N.
  int run(const std::vector<std::string>& command, const Environment& environment);

  // Somebody has asked the job to end.
  bool was_interrupted() const { return was_interrupted_; }

 private:
  bool reached_child_too(const siginfo_t& signal) const;

  bool is_task_;
  bool was_interrupted_ = false;
  sigset_t held_{};
  sigset_t mask_before_{};
  struct sigaction child_action_before_ {};
};

}  // namespace nestprof::collector
