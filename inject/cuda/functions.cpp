#include "inject/cuda/functions.h"

#include <algorithm>

namespace nestprof::cuda {
namespace {

using enum wire::CudaRole;
using Names = std::initializer_list<std::string_view>;

struct ErrorName {
  int code;
  std::string_view name;
};

#include "error_names.inc"

// The answer of a query whose work is still running, from the runtime and the driver alike.
constexpr int kNotReady = 600;

bool is_one_of(std::string_view name, Names names) {
  return std::ranges::find(names, name) != names.end();
}

bool starts_with_any(std::string_view name, Names starts) {
  return std::ranges::any_of(starts, [&](auto start) { return name.starts_with(start); });
}

std::string_view without_suffixes(std::string_view name) {
  while (name.starts_with('_')) name.remove_prefix(1);
  return name.substr(0, name.find('_'));
}

// Getters that frameworks call around every launch, and functions that return no error code.
bool is_noise(std::string_view verb) {
  return is_one_of(verb, {"GetDevice", "GetLastError", "PeekAtLastError", "GetErrorName",
                          "GetErrorString", "CreateChannelDesc", "CtxGetCurrent", "CtxGetDevice",
                          "GetProcAddress", "GetExportTable", "GetKernel", "KernelGetName",
                          "PushCallConfiguration", "PopCallConfiguration", "DeviceGetAttribute",
                          "DevicePrimaryCtxGetState", "StreamIsCapturing", "StreamGetCaptureInfo"});
}

wire::CudaRole role_of(std::string_view verb) {
  if (starts_with_any(verb, {"Launch", "GraphLaunch"})) return kLaunch;
  if (verb.starts_with("Memcpy")) return kCopy;
  if (verb.starts_with("Memset")) return kFill;
  if (verb.ends_with("Synchronize")) return kSynchronise;
  // Stream-ordered allocations come from a pool, so repeating them is no fault.
  if (verb.ends_with("Async")) return kOther;
  if (starts_with_any(verb, {"Malloc", "MemAlloc", "HostAlloc", "MemHostAlloc"})) return kAllocate;
  return starts_with_any(verb, {"Free", "MemFree"}) ? kRelease : kOther;
}

}  // namespace

bool Function::gives_gpu_work() const { return role == kLaunch || role == kCopy || role == kFill; }

// An asynchronous copy blocks too, unless its host memory is pinned.
bool Function::waits() const { return role == kSynchronise || role == kCopy; }

std::string Function::error_name(int result) const {
  if (result == 0 || result == kNotReady) return "";
  const std::string_view family = name.starts_with("cuda") ? "cudaError" : "CUDA_ERROR";
  for (const ErrorName& error : kErrorNames) {
    if (error.code == result && error.name.starts_with(family)) return std::string(error.name);
  }
  return "error " + std::to_string(result);
}

std::optional<Function> traced_function(std::string_view callback_name) {
  const std::string_view name = without_suffixes(callback_name);
  if (!name.starts_with("cu")) return std::nullopt;
  const std::string_view verb = name.substr(name.starts_with("cuda") ? 4 : 2);
  if (is_noise(verb)) return std::nullopt;
  return Function{std::string(name), role_of(verb),
                  is_one_of(verb, {"MallocManaged", "MemAllocManaged"})};
}

}  // namespace nestprof::cuda
