#include "collector/recorder.h"

#include <fmt/core.h>
#include <sys/syscall.h>

#include <algorithm>
#include <ctime>

#include "collector/clock.h"
#include "collector/descriptor_limit.h"
#include "collector/host.h"
#include "collector/sampling/perf_source.h"
#include "collector/sampling/timer_source.h"
#include "collector/words.h"

#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434  // the same on every architecture
#endif

namespace nestprof::collector {
namespace {

using db::part::Fate;
using wire::Answer;
using wire::Engine;
using wire::Kind;

std::vector<std::string> fields(const Request& request, std::size_t count) {
  const auto pieces = split(request.text, '\0');
  std::vector<std::string> result(pieces.begin(), pieces.end());
  result.resize(count);
  return result;
}

Duration own_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

db::part::Node describe_node(const wire::Settings& settings, std::string step) {
  db::part::Node node = describe_host();
  node.run_key = std::filesystem::path(settings.run_folder.data()).filename();
  node.step = std::move(step);
  node.rate = settings.rate;
  node.trace_limit = settings.trace_limit;
  node.started_at = now();
  return node;
}

}  // namespace

Recorder::Recorder(const wire::Settings& settings, std::string step, EventLoop& loop)
    : settings_(settings),
      loop_(&loop),
      node_(describe_node(settings, std::move(step))),
      bins_(node_.started_at, Duration(settings.period_nanoseconds())) {}

bool Recorder::needs_polling() const {
  return std::any_of(clients_.begin(), clients_.end(), [](const auto& entry) {
    return entry.second.process && entry.second.process->needs_polling();
  });
}

Recorder::Client& Recorder::admit(pid_t pid, const procfs::Task& task) {
  if (const auto known = clients_.find(pid); known != clients_.end()) {
    if (known->second.birth == task.birth) return known->second;
    dismiss(pid, Fate::kKilled);
  }
  Client& client = clients_[pid];
  client.birth = task.birth;
  // Before Linux 5.3 there is no pidfd, and a death is noticed at the next commit.
  client.pidfd = Descriptor(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
  if (!can_keep(client.pidfd.get(), Need::kOptional)) client.pidfd = {};
  if (client.pidfd) {
    client.watch =
        loop_->watch(client.pidfd.get(), [this, pid](bool) { dismiss(pid, Fate::kKilled); });
  }
  return client;
}

void Recorder::dismiss(pid_t pid, Fate fate) {
  const auto client = clients_.extract(pid);
  if (!client) return;
  if (const auto& process = client.mapped().process) {
    process->end(fate);
    if (const std::int64_t dropped = process->dropped_events(); dropped > 0) {
      notice(
          {"dropped-events",
           fmt::format("A process dropped {} OpenMP, OpenACC or CUDA events, because it had more "
                       "than {} distinct kinds and call sites. Profile a shorter or smaller case.",
                       dropped, wire::Ledger::kMaxAccounts)});
    }
    take_process(*process);
  }
  wants_commit_ = true;
}

Process* Recorder::process_of(pid_t pid) {
  const auto client = clients_.find(pid);
  return client == clients_.end() ? nullptr : client->second.process.get();
}

Process* Recorder::start_process(pid_t pid) {
  const auto task = procfs::task(pid, pid);
  if (!task) return nullptr;
  Client& client = admit(pid, *task);
  if (!client.process) {
    db::part::Process row{.id = static_cast<db::part::ProcessId>(++last_process_id_),
                          .pid = pid,
                          .started_at = now() - task->cpu_time,
                          .seen_at = now()};
    const Process* parent = process_of(task->parent);
    if (parent != nullptr) row.parent_id = parent->id();
    client.process = std::make_unique<Process>(row, modules_, tally_, bins_, events_, last_row_id_);
    if (parent != nullptr) client.process->ask_to_collect(parent->asked_to_collect());
    follow_window(*client.process);
  }
  const Environment environment(procfs::environment(pid));
  client.process->start_program(environment, !node_.step.empty());
  note_planned_step(pid, environment);
  return client.process.get();
}

// Only a task that Slurm itself started vouches for the other hosts: under mpirun, the step's tasks
// are daemons, and a host may rightly have no rank.
void Recorder::note_planned_step(pid_t pid, const Environment& environment) {
  const auto hosts = environment.get("SLURM_STEP_NODELIST");
  if (knows_hosts_ || node_.step.empty() || !hosts || environment.number("SLURM_TASK_PID") != pid) {
    return;
  }
  pending_.rows.planned_steps.push_back({node_.step, std::string(*hosts)});
  knows_hosts_ = true;
}

Answer Recorder::start_thread(Process& process, Request& request) {
  const wire::Message& message = request.message;
  std::unique_ptr<SampleSource> source;
  if (message.engine == Engine::kPerf) {
    if (!can_keep(request.descriptor.get(), Need::kOptional)) return Answer::kNoRing;
    source =
        open_perf_source(std::move(request.descriptor), message.stack_bytes, settings_, budget_);
  } else if (message.engine == Engine::kTimer) {
    source = open_timer_source(request.descriptor, message.stack_bytes);
  }
  if (!source && message.engine != Engine::kNone) return Answer::kNoRing;

  if (message.engine == Engine::kNone ||
      (message.engine == Engine::kTimer && message.perf_errno != 0)) {
    notice(perf_notice(message.perf_errno, message.engine == Engine::kTimer));
  }
  Thread& thread = process.start_thread(message.thread);
  thread.attach(std::move(source), message.engine, *loop_);
  process.sample_events(thread, budget_, *loop_);
  return Answer::kDone;
}

void Recorder::record_launch(pid_t pid, const Request& request) {
  const auto task = procfs::task(pid, pid);
  if (!task) return;
  auto& launch = admit(pid, *task).launch;
  const Duration elapsed(request.message.elapsed_nanoseconds);
  if (!launch) {
    const auto text = fields(request, 3);
    launch = {++last_launch_id_, text[0], text[1], text[2], now() - elapsed};
    note_planned_step(pid, Environment(procfs::environment(pid)));
  }
  if (request.message.kind == Kind::kLaunchEnd) {
    launch->elapsed = elapsed;
    launch->exit_code = request.message.exit_code;
  }
  pending_.rows.launches.push_back(*launch);
  wants_commit_ = true;
}

void Recorder::notice(db::part::Notice notice) {
  if (noticed_.insert(notice.message).second) pending_.rows.notices.push_back(std::move(notice));
}

void Recorder::handle(Connection connection, Request request) {
  const pid_t pid = connection.pid();
  const Kind kind = request.message.kind;
  Process* process = kind == Kind::kProcessStart ? start_process(pid) : process_of(pid);
  switch (kind) {
    case Kind::kProcessStart:
    case Kind::kThreadStart:
      if (process == nullptr) return;
      connection.answer(start_thread(*process, request));
      if (kind == Kind::kProcessStart) process->read_mappings();
      return;
    case Kind::kThreadEnd:
      if (process != nullptr) process->end_thread(request.message.thread);
      return;
    case Kind::kSync:
      if (process != nullptr) process->sync();
      return connection.answer(Answer::kDone);
    case Kind::kExec:
      if (process != nullptr) process->expect_exec(request.message.thread);
      return connection.answer(Answer::kDone);
    case Kind::kExecFailed:
      if (process != nullptr) process->forget_exec();
      return connection.answer(Answer::kDone);
    case Kind::kProcessEnd:
      dismiss(pid, Fate::kExited);
      wants_commit_ = true;
      if (!can_keep(connection.descriptor(), Need::kImportant)) return;
      return pending_.waiting.push_back(std::move(connection));
    case Kind::kBecameLauncher:
      if (process != nullptr) dismiss(pid, Fate::kBecameLauncher);
      return;
    case Kind::kStepLaunched:
      if (!request.text.empty() && request.text != node_.step) {
        pending_.rows.planned_steps.push_back({request.text, ""});
      }
      return;
    case Kind::kLaunchStart:
      record_launch(pid, request);
      return connection.answer(Answer::kDone);
    case Kind::kLaunchEnd:
      record_launch(pid, request);
      dismiss(pid, Fate::kExited);
      update_from_proc();  // a command that was killed has just gone, too
      return pending_.waiting.push_back(std::move(connection));
    case Kind::kPause:
    case Kind::kResume:
      if (process != nullptr) {
        process->ask_to_collect(kind == Kind::kResume);
        follow_window(*process);
      }
      return connection.answer(Answer::kDone);
    case Kind::kLedger:
      return connection.answer(process != nullptr && process->attach_ledger(request.descriptor)
                                   ? Answer::kDone
                                   : Answer::kNoRing);
    case Kind::kGpuActivity:
      connection.answer(Answer::kDone);
      if (process != nullptr) tally_.gpus().add_activity(process->id(), request.text);
      return;
    case Kind::kNotice:
      connection.answer(Answer::kDone);
      const auto text = fields(request, 2);
      return notice({text[0], text[1]});
  }
}

void Recorder::follow_window(Process& process) {
  const bool collects = window_.allows(process.asked_to_collect());
  process.set_collecting(collects);
  if (collects) return;
  notice({"bounded",
          "Only part of the run was collected, as --delay, --duration, MPI_Pcontrol or "
          "omp_control_tool asked. The elapsed time and the GPU, data-clause and counter tables "
          "still cover all of it."});
}

Window::Clock::time_point Recorder::follow_window() {
  const auto next = window_.next_change();
  for (const auto& [pid, client] : clients_) {
    if (client.process) follow_window(*client.process);
  }
  return next;
}

void Recorder::drain() {
  for (const auto& [pid, client] : clients_) {
    if (client.process) client.process->drain();
  }
}

void Recorder::update_from_proc() {
  std::vector<pid_t> dead;
  for (const auto& [pid, client] : clients_) {
    if (!procfs::is_alive(pid)) {
      dead.push_back(pid);
    } else if (client.process) {
      client.process->update_from_proc();
    }
  }
  for (const pid_t pid : dead) dismiss(pid, Fate::kKilled);
}

// The variables that explain a run are those of the process that did the work, not its wrapper's.
void Recorder::take_process(Process& process) {
  if (process.cpu_time() > busiest_time_) {
    busiest_time_ = process.cpu_time();
    pending_.rows.variables = process.variables();
  }
  process.take(pending_.rows);
}

Commit Recorder::take(bool finished) {
  for (const auto& [pid, client] : clients_) {
    if (client.process) take_process(*client.process);
  }
  tally_.take(pending_.rows);
  bins_.take(pending_.rows);
  events_.take(pending_.rows);
  pending_.sampled = tally_.take_new_modules();
  pending_.is_elsewhere = !node_.step.empty() || last_launch_id_ == 0;
  pending_.has_lost_client = wants_commit_;
  pending_.rows.modules = modules_.take_new();
  node_.updated_at = now();
  node_.collector_time = own_cpu_time();
  node_.bin_width = bins_.width();
  node_.finished = finished;
  pending_.rows.node = node_;
  wants_commit_ = false;
  return std::exchange(pending_, {});
}

}  // namespace nestprof::collector
