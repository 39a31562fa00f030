#pragma once

#include <map>
#include <memory>
#include <set>

#include "collector/committer.h"
#include "collector/connection.h"
#include "collector/process.h"
#include "collector/sampling/ring_budget.h"
#include "collector/window.h"
#include "inject/settings.h"

namespace nestprof::collector {

// Turns the requests and samples of one job step on this host into the rows of its part.
class Recorder {
 public:
  Recorder(const wire::Settings& settings, std::string step, EventLoop& loop);

  const db::part::Node& node() const { return node_; }
  bool has_clients() const { return !clients_.empty(); }
  bool needs_polling() const;

  // A client has gone, or is waiting to.
  bool wants_commit() const { return wants_commit_; }

  void handle(Connection connection, Request request);
  void drain();
  void update_from_proc();

  // Pauses or resumes each process, as --delay and --duration have it now. Returns when to call
  // again.
  Window::Clock::time_point follow_window();

  // All that is new since the last call.
  Commit take(bool finished);

  // For when no commit can be made.
  void release_waiting() { pending_.release_waiting(); }

 private:
  // A profiled process, or a `nestprof run`. The collector lives as long as it has one.
  struct Client {
    std::uint64_t birth = 0;
    Descriptor pidfd;
    EventLoop::Watch watch;
    std::unique_ptr<Process> process;
    std::optional<db::part::Launch> launch;
  };

  Client& admit(pid_t pid, const procfs::Task& task);
  void dismiss(pid_t pid, db::part::Fate fate);
  Process* process_of(pid_t pid);
  Process* start_process(pid_t pid);
  wire::Answer start_thread(Process& process, Request& request);
  void record_launch(pid_t pid, const Request& request);
  void note_planned_step(pid_t pid, const Environment& environment);
  void notice(db::part::Notice notice);
  void follow_window(Process& process);
  void take_process(Process& process);

  wire::Settings settings_;
  Window window_{settings_};
  EventLoop* loop_;
  db::part::Node node_;
  RingBudget budget_ = RingBudget::of_this_machine();
  ModuleCache modules_;
  Tally tally_;
  TimeBins bins_;
  EventLog events_{node_};
  std::map<pid_t, Client> clients_;
  Commit pending_;
  std::set<std::string> noticed_;
  std::int64_t last_launch_id_ = 0;
  std::int64_t last_process_id_ = 0;
  std::int64_t last_row_id_ = 0;
  Duration busiest_time_{-1};
  bool knows_hosts_ = false;
  bool wants_commit_ = false;
};

}  // namespace nestprof::collector
