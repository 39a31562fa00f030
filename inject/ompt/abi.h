#pragma once

#include <cstddef>
#include <cstdint>

// The little that we need of omp-tools.h, which not every compiler ships. The OpenMP standard fixes
// these numbers and signatures.
namespace nestprof::inject::ompt {

union Data {
  std::uint64_t value;
  void* pointer;
};

enum class Event : int { kTarget = 33, kTargetDataOperation = 34 };
enum class Endpoint : int { kBegin = 1, kEnd = 2, kBeginAndEnd = 3 };

enum class DataOperation : int {
  kAllocate = 1,
  kToDevice = 2,
  kFromDevice = 3,
  kDelete = 4,
  kAllocateAsync = 17,
  kToDeviceAsync = 18,
  kFromDeviceAsync = 19,
  kDeleteAsync = 20,
};

using Function = void (*)();
using Lookup = Function (*)(const char* name);
using SetCallback = int (*)(Event, Function);

struct Tool {
  int (*initialize)(Lookup, int initial_device, Data* tool_data);
  void (*finalize)(Data* tool_data);
  Data data;
};

using TargetCallback = void (*)(int kind, Endpoint, int device, Data* task, Data* target_task,
                                Data* target, const void* return_address);

using DataOperationCallback = void (*)(Endpoint, Data* target_task, Data* target,
                                       std::uint64_t* operation_id, DataOperation, void* source,
                                       int source_device, void* destination, int destination_device,
                                       std::size_t bytes, const void* return_address);

}  // namespace nestprof::inject::ompt
