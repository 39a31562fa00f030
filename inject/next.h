#pragma once

#include <dlfcn.h>

#include <atomic>

#define NESTPROF_EXPORT extern "C" [[gnu::visibility("default")]]

namespace nestprof::inject {

// The definition that `Wrapper`, one of our exported functions, hides. Null if there is none.
template <auto Wrapper>
decltype(Wrapper) next(const char* name) {
  static std::atomic<void*> found;
  void* function = found.load(std::memory_order_relaxed);
  if (function == nullptr) {
    function = dlsym(RTLD_NEXT, name);
    found.store(function, std::memory_order_relaxed);
  }
  return reinterpret_cast<decltype(Wrapper)>(function);
}

// The definition of `name` that the code at `caller` would have reached without us. Sets
// `is_global` if all code would. `name` is a literal. Null if no library has one.
void* find_definition(const char* name, const void* caller, bool& is_global);

// After a dlclose: the next library at the same address may reach other definitions.
void forget_unloaded_callers();

// Like `next`, for a runtime that may have been loaded privately, as Python's extensions do.
template <auto Wrapper>
decltype(Wrapper) real(const char* name, const void* caller) {
  static std::atomic<void*> global;
  void* function = global.load(std::memory_order_relaxed);
  if (function == nullptr) {
    bool is_global = false;
    function = find_definition(name, caller, is_global);
    if (is_global) global.store(function, std::memory_order_relaxed);
  }
  return reinterpret_cast<decltype(Wrapper)>(function);
}

}  // namespace nestprof::inject
