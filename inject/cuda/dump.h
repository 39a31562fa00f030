#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <string>

#include "inject/cuda/records.h"
#include "inject/services.h"

namespace nestprof::cuda {

// A dump is a series of these, each followed by its bytes. A buffer's strings come before it.
struct DumpChunk {
  std::uint64_t address;  // at which the records see this string; 0 for a buffer
  std::uint64_t size;
};

// Saves raw activity buffers in the folder that NESTPROF_CUPTI_DUMP names, a file for each process.
class Dump {
 public:
  explicit Dump(const inject::Services& services);

  void add(std::span<const std::uint8_t> buffer, std::span<const CUpti_Activity* const> records);

 private:
  const inject::Services& services_;
  std::mutex mutex_;
  std::string folder_;  // empty if nothing is to be saved
};

}  // namespace nestprof::cuda
