#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "db/types.h"

// The rows of a part: what one collector saw of one job step on one host. Ids mean nothing outside
// their part. Each record names its table, and `columns` lists its fields in that table's order.
namespace nestprof::db::part {

inline constexpr std::int32_t kApplicationId = 0x4e505054;  // "NPPT"
inline constexpr std::int32_t kVersion = 1;
inline constexpr std::int64_t kMostBins = 64;

enum class ProcessId : std::int64_t {};
enum class ThreadId : std::int64_t {};
enum class ModuleId : std::int64_t {};
// A stack that did not reach its root has kTruncated as its outermost parent. It has no row.
enum class FrameId : std::int64_t { kTruncated = 0 };

struct Node {
  static constexpr const char* kTable = "node";
  std::int64_t id = 1;  // there is one row
  std::string run_key;  // equal in all parts of a run
  std::string host;
  std::string step;  // Slurm's "JOB.STEP"; empty outside srun
  std::string architecture;
  std::string kernel;
  std::string cpu_model;
  std::string cpu_flags;
  int cpu_count = 0;
  int rate = 0;
  Timestamp started_at;
  Timestamp updated_at;
  Duration collector_time{};
  bool finished = false;         // the end record: nothing more will be written
  Duration bin_width{};          // so far: a power of two, of which kMostBins cover the step
  std::int64_t trace_limit = 0;  // the most Events that the part takes; 0 without --trace

  static auto columns(auto& r) {
    return std::tie(r.id, r.run_key, r.host, r.step, r.architecture, r.kernel, r.cpu_model,
                    r.cpu_flags, r.cpu_count, r.rate, r.started_at, r.updated_at, r.collector_time,
                    r.finished, r.bin_width, r.trace_limit);
  }
};

// One `nestprof run`. Inside srun or mpirun, a run has one for each rank.
struct Launch {
  static constexpr const char* kTable = "launch";
  std::int64_t id = 0;
  std::string command;  // quoted for a shell
  std::string label;
  std::string directory;
  Timestamp started_at;
  std::optional<Duration> elapsed;  // empty, like exit_code, until the command has ended
  std::optional<int> exit_code;     // 128+N after signal N

  static auto columns(auto& r) {
    return std::tie(r.id, r.command, r.label, r.directory, r.started_at, r.elapsed, r.exit_code);
  }
};

// Where Slurm put a step. A host that is named here but has no part for it ran unprofiled.
struct PlannedStep {
  static constexpr const char* kTable = "planned_step";
  std::string step;
  std::string hosts;  // a host list, such as "n[1-3,7],gpu01"; empty from srun, which has none

  static auto columns(auto& r) { return std::tie(r.step, r.hosts); }
};

// An environment variable from the allow-list.
struct Variable {
  static constexpr const char* kTable = "variable";
  std::string name;
  std::string value;

  static auto columns(auto& r) { return std::tie(r.name, r.value); }
};

// Something that could not be collected. The message gives cause and remedy, and names no host,
// so that equal ones from many nodes fold into one line.
struct Notice {
  static constexpr const char* kTable = "notice";
  std::string kind;
  std::string message;

  static auto columns(auto& r) { return std::tie(r.kind, r.message); }
};

// A program or library that was loaded, sampled or not.
struct Module {
  static constexpr const char* kTable = "module";
  ModuleId id{};
  std::string path;      // or "[vdso]"
  std::string build_id;  // in hex; where it is empty, size and modified_at identify the file
  std::int64_t size = 0;
  Timestamp modified_at;
  bool is_program = false;

  static auto columns(auto& r) {
    return std::tie(r.id, r.path, r.build_id, r.size, r.modified_at, r.is_program);
  }

  // What a copy of it beside the parts is called.
  std::string kept_name() const {
    if (!build_id.empty()) return build_id;
    return std::to_string(size) + "-" + std::to_string(modified_at.time_since_epoch().count());
  }
};

enum class Fate {
  kRunning = 0,
  kExited = 1,
  kKilled = 2,          // gone without calling exit
  kBecameLauncher = 3,  // called exec on srun or mpirun; without samples, it is in no profile
};

// A process keeps its row, and its main thread, through exec.
struct Process {
  static constexpr const char* kTable = "process";
  ProcessId id{};
  int pid = 0;
  std::optional<ProcessId> parent_id;  // empty if its parent was not profiled
  std::optional<int> rank;
  std::string command;
  Timestamp started_at;
  Timestamp seen_at;                        // when it ended, or was last known to live
  std::optional<std::int64_t> peak_memory;  // resident bytes
  Fate fate = Fate::kRunning;

  static auto columns(auto& r) {
    return std::tie(r.id, r.pid, r.parent_id, r.rank, r.command, r.started_at, r.seen_at,
                    r.peak_memory, r.fate);
  }
};

struct Thread {
  static constexpr const char* kTable = "thread";
  ThreadId id{};
  ProcessId process_id{};
  int tid = 0;
  std::string name;
  std::string engine;  // "perf", "timer", or "none" if it could not be sampled
  std::string cpus;    // its affinity, such as "0-3,8"
  Timestamp started_at;
  Timestamp seen_at;
  Duration cpu_time{};  // user and system, from the scheduler; its samples may add up to more
  Duration system_time{};
  std::int64_t lost_samples = 0;
  std::optional<FrameId> last_frame_id;     // of its last sample
  std::optional<Duration> last_sample_age;  // when the thread was last seen
  bool blocked = false;                     // since that sample
  bool returned = false;                    // it ended by itself, before its process

  static auto columns(auto& r) {
    return std::tie(r.id, r.process_id, r.tid, r.name, r.engine, r.cpus, r.started_at, r.seen_at,
                    r.cpu_time, r.system_time, r.lost_samples, r.last_frame_id, r.last_sample_age,
                    r.blocked, r.returned);
  }
};

// A node of the tree of stacks. A parent's id is below its children's.
struct Frame {
  static constexpr const char* kTable = "frame";
  FrameId id{};
  std::optional<FrameId> parent_id;   // the caller; empty at a root
  std::optional<ModuleId> module_id;  // empty for code that no file backs, such as a JIT's
  Address address;                    // in a caller, the last byte of the call instruction

  static auto columns(auto& r) { return std::tie(r.id, r.parent_id, r.module_id, r.address); }
};

// Samples whose innermost frame is `frame_id`. Rows of one thread and frame add up.
struct Sample {
  static constexpr const char* kTable = "sample";
  ThreadId thread_id{};
  FrameId frame_id{};
  std::int64_t samples = 0;
  Duration time{};
  // How much of the time of this thread and frame passed while a GPU of its process was busy. That
  // is known only later, so it may come in a row without samples.
  Duration gpu_busy_time{};

  static auto columns(auto& r) {
    return std::tie(r.thread_id, r.frame_id, r.samples, r.time, r.gpu_busy_time);
  }
};

// Time without samples is known only from the scheduler's counts, so its bins are less sharp.
enum class TimeSource { kSamples = 0, kKernel = 1, kUnsampled = 2 };

// CPU time of a process in one function and one time bin. Rows add up.
struct Bin {
  static constexpr const char* kTable = "bin";
  ProcessId process_id{};
  TimeSource source{};
  std::optional<FrameId> frame_id;  // one that was sampled, for all in its function and callers
  Timestamp start;  // a multiple of the bin's width, which was at most the node's present one
  Duration time{};

  static auto columns(auto& r) {
    return std::tie(r.process_id, r.source, r.frame_id, r.start, r.time);
  }
};

// A sum of runtime events: see inject/accounts/account.h.
struct Account {
  static constexpr const char* kTable = "account";
  std::int64_t id = 0;
  ProcessId process_id{};
  std::optional<ThreadId> thread_id;
  std::optional<FrameId> frame_id;  // its innermost site; the others are that frame's callers
  int kind = 0;
  std::int64_t variant = 0;
  std::string texts;  // each ended by a NUL
  std::vector<std::int64_t> counters;

  static auto columns(auto& r) {
    return std::tie(r.id, r.process_id, r.thread_id, r.frame_id, r.kind, r.variant, r.texts,
                    r.counters);
  }
};

// One of the events that an account sums: see inject/trace_format.h.
struct Event {
  static constexpr const char* kTable = "event";
  std::int64_t account_id = 0;
  int kind = 0;
  std::optional<ThreadId> thread_id;
  Duration start{};  // since the node started
  Duration duration{};
  std::uint32_t device = 0;
  std::uint32_t stream = 0;
  std::uint32_t correlation = 0;
  std::int64_t bytes = 0;

  static auto columns(auto& r) {
    return std::tie(r.account_id, r.kind, r.thread_id, r.start, r.duration, r.device, r.stream,
                    r.correlation, r.bytes);
  }
};

// The events of a process that are not in the part.
struct LostEvents {
  static constexpr const char* kTable = "lost_events";
  ProcessId process_id{};
  std::int64_t past_limit = 0;
  std::int64_t dropped = 0;  // for want of room in shared memory, or cut off by the process's end

  static auto columns(auto& r) { return std::tie(r.process_id, r.past_limit, r.dropped); }
};

// A GPU that a process could see.
struct Gpu {
  static constexpr const char* kTable = "gpu";
  std::string uuid;
  ProcessId process_id{};
  std::string name;
  bool is_used = false;  // by this process
  Duration busy_time{};  // with the work of any process of this part

  static auto columns(auto& r) {
    return std::tie(r.uuid, r.process_id, r.name, r.is_used, r.busy_time);
  }
};

// A whole part, or what one commit adds to it: a row replaces an earlier one with its key.
struct Rows {
  Node node;
  std::vector<Launch> launches;
  std::vector<PlannedStep> planned_steps;
  std::vector<Variable> variables;
  std::vector<Notice> notices;
  std::vector<Module> modules;
  std::vector<Process> processes;
  std::vector<Thread> threads;
  std::vector<Frame> frames;
  std::vector<Sample> samples;
  std::vector<Account> accounts;
  std::vector<Gpu> gpus;
  std::vector<Bin> bins;
  std::vector<Event> events;
  std::vector<LostEvents> lost_events;

  static auto tables(auto& r) {
    return std::tie(r.launches, r.planned_steps, r.variables, r.notices, r.modules, r.processes,
                    r.threads, r.frames, r.samples, r.accounts, r.gpus, r.bins, r.events,
                    r.lost_events);
  }
};

}  // namespace nestprof::db::part
