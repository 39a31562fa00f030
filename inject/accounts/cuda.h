#pragma once

#include <array>

#include "inject/accounts/account.h"

// What the CUDA plug-in records. Sites are the whole stack of the call, the runtime's frames
// included: the merge, which has the debug information, picks the user's.
namespace nestprof::wire {

// Profiles hold these numbers.
enum class CudaRole {
  kOther = 0,
  kLaunch = 1,
  kCopy = 2,
  kFill = 3,
  kSynchronise = 4,
  kAllocate = 5,
  kRelease = 6,
};

// Calls of one function from one stack that ended alike. The variant is 1 for calls that another
// CUDA call made; those have no sites.
struct CudaCall {
  static constexpr AccountKind kKind = AccountKind::kCudaCall;
  enum Text { kName, kError };

  Counter role;
  Counter calls;
  Counter nanoseconds;
  // Copies with no launch since the last one from this stack, or allocations with a release since
  // the last one: those that could have been merged with it, or reused it.
  Counter avoidable;
  Counter epoch;  // how many launches, or releases, there had been at the last call
};

struct Timings {
  Counter calls;
  Counter timed_calls;
  Counter nanoseconds;
  Counter shortest;
  Counter longest;

  void add_timed(std::int64_t time) {
    timed_calls.add(1);
    nanoseconds.add(time);
    shortest.lower_to(time);
    longest.raise_to(time);
  }
};

// Its one text is the mangled name.
struct Kernel {
  static constexpr AccountKind kKind = AccountKind::kKernel;

  Timings timings;
  Counter graph_calls;
  // Of the longest launch.
  std::array<Counter, 3> grid;
  std::array<Counter, 3> block;
  Counter registers;
  Counter shared_memory;
};

struct Transfer {
  static constexpr AccountKind kKind = AccountKind::kTransfer;
  enum Text { kDirection, kMemory };

  Timings timings;
  Counter bytes;
  Counter timed_bytes;
};

// An NVTX range. It has no sites.
struct Range {
  static constexpr AccountKind kKind = AccountKind::kRange;
  enum Text { kName, kDomain };

  Timings timings;
};

// One for each process in which the driver started the plug-in.
struct CudaStatus {
  static constexpr AccountKind kKind = AccountKind::kCudaStatus;

  Counter tracing;
  Counter finished;           // the last records were fetched
  Counter counts_migrations;  // CUPTI agreed to report those of managed memory
  Counter uses_managed_memory;
  Counter dropped_records;
  Counter wait_nanoseconds;  // with at least one thread in a call that copies or synchronises
};

}  // namespace nestprof::wire
