#include "inject/lifecycle.h"

#include <dlfcn.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>

#include "inject/channel.h"
#include "inject/counters/threads.h"
#include "inject/keep_errno.h"
#include "inject/launchers.h"
#include "inject/ledger.h"
#include "inject/perf_clock.h"
#include "inject/plugins.h"
#include "inject/raw_descriptor.h"
#include "inject/srun_export.h"
#include "inject/timer_clock.h"

namespace nestprof::inject {
namespace {

using wire::Answer;
using wire::Engine;
using wire::Kind;

// Enough to find the nearest caller, where locked memory does not allow the full copy.
constexpr std::uint32_t kSmallStackBytes = 1024;

constinit wire::Settings settings;
constinit wire::Channel channel;
pthread_key_t thread_end_key;
const char* library = nullptr;  // null unless this process is part of a run

// The process that the collector knows; 0 when quiet. The child of a vfork sees its parent here.
std::atomic<pid_t> profiled_pid;
pid_t srun_pid = 0;

// Threads that start or end together take turns at these. Each holds two descriptors meanwhile, and
// a thousand at once would leave the program none.
constinit std::array<pthread_mutex_t, 4> turnstiles{};

// Signals wait meanwhile, since a handler might park or end the thread with the mutex held.
class Turn {
 public:
  Turn() {
    sigset_t all;
    sigfillset(&all);
    set_mask(&all, &mask_);
    pthread_mutex_lock(mutex_);
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    pthread_mutex_unlock(mutex_);
    set_mask(&mask_, nullptr);
    if (sigismember(&mask_, kTimerSignal) == 0) resume_timer_clock();
  }

 private:
  // Past our own wrapper, and any sanitizer's.
  static void set_mask(const sigset_t* mask, sigset_t* old) {
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, mask, old, NSIG / 8);
  }

  sigset_t mask_{};
  pthread_mutex_t* mutex_ = &turnstiles[syscall(SYS_gettid) % turnstiles.size()];
};

Answer offer(wire::Message& message, Engine engine, std::uint32_t stack_bytes, int clock) {
  message.engine = engine;
  message.stack_bytes = stack_bytes;
  return message.kind == Kind::kProcessStart ? channel.start_and_ask(message, clock)
                                             : channel.ask(message, clock);
}

// Offers the best clock first, and none last, so that the thread's CPU time still counts.
Answer offer_clocks(Kind kind) {
  wire::Message message = wire::make_message(kind);
  const auto stack_bytes = static_cast<std::uint32_t>(settings.stack_bytes);
  if (settings.engine != wire::EngineChoice::kTimer) {
    for (const auto bytes : {stack_bytes, std::min(stack_bytes, kSmallStackBytes)}) {
      const wire::RawDescriptor clock(open_perf_clock(settings.period_nanoseconds(), bytes));
      if (!clock) {
        message.perf_errno = errno;
        break;
      }
      const Answer answer = offer(message, Engine::kPerf, bytes, clock.get());
      if (answer != Answer::kNoRing) return answer;
      message.perf_errno = ENOMEM;
    }
  }
  if (settings.engine != wire::EngineChoice::kPerf) {
    const wire::RawDescriptor ring(start_timer_clock(settings.period_nanoseconds(), stack_bytes));
    if (ring) {
      const Answer answer = offer(message, Engine::kTimer, stack_bytes, ring.get());
      if (answer != Answer::kDone) stop_timer_clock();
      if (answer != Answer::kNoRing) return answer;
    }
  }
  return offer(message, Engine::kNone, 0, -1);
}

// A collector that is gone or stuck must not make every later thread wait for it. Running out of
// descriptors is the program's passing state, and says nothing of the collector.
void go_quiet_unless(Answer answer) {
  const bool lacks_descriptors = errno == EMFILE || errno == ENFILE || errno == ETOOMANYREFS;
  if (answer == Answer::kNone && !lacks_descriptors) profiled_pid = 0;
}

void announce_process() {
  if (offer_clocks(Kind::kProcessStart) != Answer::kDone) return;
  profiled_pid = getpid();
  pthread_setspecific(thread_end_key, &thread_end_key);
}

void after_fork_in_child() {
  const KeepErrno keep;
  turnstiles = {};
  forget_timer_clock();
  forget_ledger();
  if (profiled_pid.exchange(0) != 0) announce_process();
  restart_counters_after_fork();
}

void end_thread(void* /*key*/) {
  const KeepErrno keep;
  end_thread_counters();
  stop_timer_clock();
  if (!is_profiling()) return;
  const Turn turn;
  if (is_profiling() && !channel.tell(wire::make_message(Kind::kThreadEnd))) {
    go_quiet_unless(Answer::kNone);
  }
}

std::string_view library_folder() {
  std::string_view folder = library;
  folder.remove_suffix(wire::base_name(folder).size());
  return folder;
}

void start_once() {
  Dl_info self{};
  if (!wire::parse_settings(std::getenv(wire::kSettingsVariable), settings) ||
      dladdr(&settings, &self) == 0) {
    return;
  }
  library = self.dli_fname;
  channel.open(settings, library_folder());

  if (wire::is_launcher(program_invocation_short_name)) {
    channel.tell(wire::make_message(Kind::kBecameLauncher));
  } else if (pthread_key_create(&thread_end_key, end_thread) == 0) {
    pthread_atfork(nullptr, nullptr, after_fork_in_child);
    at_quick_exit([] { end_process(Ending::kAbrupt); });
    offer_cuda_plugin(library_folder());
    announce_process();
  }
}

}  // namespace

void start_process() {
  const KeepErrno keep;
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start_once);
}

void start_plugins() {
  const char* events = std::getenv(kCountersVariable);
  if (!is_profiling() || events == nullptr || *events == '\0') return;
  start_counters(events, library_folder());
}

void prepare_launcher(int argc, char** argv) {
  const KeepErrno keep;
  if (library == nullptr || std::string_view(program_invocation_short_name) != "srun") return;
  export_through_srun(argc, argv, library);
  // mpirun starts its daemons through srun, on nodes that may get no rank.
  const int command = wire::parse_srun(argc, argv).command;
  if (command < argc && !wire::is_launcher(wire::base_name(argv[command]))) srun_pid = getpid();
}

bool is_profiling() {
  const pid_t pid = profiled_pid;
  return pid != 0 && pid == getpid();
}

bool wants_trace() { return settings.trace_limit > 0; }

void start_thread() {
  const KeepErrno keep;
  if (!is_profiling()) return;
  pthread_setspecific(thread_end_key, &thread_end_key);
  if (const Turn turn; is_profiling()) go_quiet_unless(offer_clocks(Kind::kThreadStart));
  start_thread_counters();
}

bool ask_collector(Kind kind, int descriptor, std::string_view text) {
  const KeepErrno keep;
  if (!is_profiling()) return false;
  const Answer answer = channel.ask(wire::make_message(kind), descriptor, text);
  go_quiet_unless(answer);
  return answer == Answer::kDone;
}

void sync_mappings() { ask_collector(Kind::kSync, -1, {}); }

void end_process(Ending ending) {
  const KeepErrno keep;
  if (srun_pid == getpid()) {
    // By now srun has put the step that it made into its own environment.
    channel.tell(wire::make_message(Kind::kStepLaunched), wire::slurm_step().data());
  } else if (is_profiling()) {
    end_counters(ending == Ending::kAbrupt);
    profiled_pid = 0;
    channel.ask(wire::make_message(Kind::kProcessEnd));
  }
}

}  // namespace nestprof::inject
