#pragma once

#include <cupti.h>

#include <cstddef>

// Later versions of a record only append to it, so those of CUDA 12.2 read all of them.
namespace nestprof::cuda {

using KernelRecord = CUpti_ActivityKernel9;
using CopyRecord = CUpti_ActivityMemcpy5;
using PeerCopyRecord = CUpti_ActivityMemcpyPtoP4;
using FillRecord = CUpti_ActivityMemset4;
using MigrationRecord = CUpti_ActivityUnifiedMemoryCounter2;
using DeviceRecord = CUpti_ActivityDevice4;

template <typename Record>
const Record& as(const CUpti_Activity& record) {
  return reinterpret_cast<const Record&>(record);
}

// Where a record points to a string, which lies outside its buffer; 0 if it has none.
inline std::size_t name_offset(const CUpti_Activity& record) {
  if (record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) return offsetof(KernelRecord, name);
  return record.kind == CUPTI_ACTIVITY_KIND_DEVICE ? offsetof(DeviceRecord, name) : 0;
}

}  // namespace nestprof::cuda
