#pragma once

#include <dlfcn.h>

#include <atomic>

#define NESTPROF_EXPORT extern "C" [[gnu::visibility("default")]]

namespace nestprof::inject {

// The definition that `Wrapper`, one of our exported functions, hides.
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

}  // namespace nestprof::inject
