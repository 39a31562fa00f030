#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "inject/accounts/cuda.h"
#include "inject/cuda/origins.h"
#include "inject/cuda/records.h"
#include "inject/services.h"

namespace nestprof::cuda {

// Turns CUPTI's records of what the GPUs did into accounts and busy intervals.
class Activity {
 public:
  Activity(const inject::Services& services, Origins& origins)
      : services_(services), origins_(origins) {}

  void add(std::span<const CUpti_Activity* const> records);

 private:
  struct Gpu {
    std::string uuid;  // empty until its record comes
    std::string name;
    std::vector<inject::Interval> busy;
  };

  void add_record(const CUpti_Activity& record);
  void add_device(const DeviceRecord& record);
  void add_kernel(const KernelRecord& record);
  void add_migration(const MigrationRecord& record);
  template <typename Record>
  void add_transfer(const Record& record, std::string_view direction, std::string_view memory);
  template <typename Record>
  void add_busy(const Record& record);
  template <typename Record>
  void trace(const Record& record, const void* account, wire::Event event) const;

  const inject::Services& services_;
  const bool is_tracing_ = services_.is_tracing();
  Origins& origins_;
  std::mutex mutex_;
  std::map<std::uint32_t, Gpu> gpus_;
};

}  // namespace nestprof::cuda
