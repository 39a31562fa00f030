#pragma once

#include <sched.h>

#include <array>
#include <cstdint>

// What clients tell the collector. Each message travels over a connection of its own, so the
// program keeps no descriptor of ours. The collector learns the sender's pid from the kernel, and
// reads the rest (command, environment, mappings) from /proc.
namespace nestprof::wire {

inline constexpr std::uint32_t kVersion = 1;

// The collector finds its listening socket here.
inline constexpr int kListenerFd = 3;
inline constexpr const char* kCollectorName = "nestprof-collector";

enum class Kind : std::uint32_t {
  kProcessStart,    // after exec or fork. Like kThreadStart, it passes the descriptor of a clock
  kThreadStart,     //
  kThreadEnd,       // not answered
  kSync,            // around dlclose: answered once the samples so far have been unwound
  kProcessEnd,      // answered once they have been committed
  kBecameLauncher,  // not answered
  kStepLaunched,    // from srun, not answered. Text: the step
  kLaunchStart,     // from `nestprof run`. Text: command, label and folder, each ended by a NUL
  kLaunchEnd,       // the same; answered once committed
  kNotice,          // text: kind and message, each ended by a NUL
  kLedger,          // passes the descriptor of the process's ledger
  kPause,           // from MPI_Pcontrol or omp_control_tool
  kResume,          //
  kGpuActivity,     // text: UUID and name, each ended by a NUL, then the Intervals that it was busy
  kExec,            // just before; answered once the process's threads are up to date
  kExecFailed,      //
};

enum class Engine : std::uint32_t { kNone, kPerf, kTimer };

enum class Answer : char {
  kNone = 0,  // never sent: no collector, or it took too long
  kDone = 'y',
  kNoRing = 'n',  // the clock is refused, for want of locked memory or descriptors
};

struct ThreadState {
  std::int32_t pid = 0;  // both as the thread sees them, which in a container is not as we do
  std::int32_t tid = 0;
  std::int64_t cpu_nanoseconds = 0;
  std::int64_t system_nanoseconds = 0;
  std::array<char, 16> name{};
  cpu_set_t cpus{};
};

struct Message {
  Kind kind{};
  std::uint32_t version = kVersion;
  ThreadState thread;

  Engine engine = Engine::kNone;
  std::uint32_t stack_bytes = 0;
  std::int32_t perf_errno = 0;  // why the engine is not perf; ENOMEM after kNoRing

  std::int32_t exit_code = 0;
  std::int64_t elapsed_nanoseconds = 0;
};

inline constexpr std::size_t kMaxTextBytes = 64 * 1024;

}  // namespace nestprof::wire
