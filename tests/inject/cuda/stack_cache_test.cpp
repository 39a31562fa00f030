#include "inject/cuda/stack_cache.h"

#include <gtest/gtest.h>

namespace nestprof::cuda {
namespace {

struct Probe {
  StackCache<int> cache;
  int unwinds = 0;

  // The number of the unwinding that found this stack.
  [[gnu::noinline]] int identify() {
    const void* frame = __builtin_frame_address(0);
    const auto key = reinterpret_cast<std::uintptr_t>(frame);
    if (const int* known = cache.find(key)) return *known;
    cache.add(key, Backtrace::above(frame), ++unwinds);
    return unwinds;
  }

  [[gnu::noinline]] int through_a_helper() { return identify() + 100; }
};

TEST(StackCache, UnwindsEachStackOnceAndTellsApartThoseOfOneDepth) {
#if !defined(__x86_64__)
  GTEST_SKIP() << "stacks are cached on x86-64 only";
#endif
  Probe probe;
  for (int round = 0; round < 3; ++round) {
    EXPECT_EQ(probe.through_a_helper(), 101);
    EXPECT_EQ(probe.through_a_helper(), 102);
    EXPECT_EQ(probe.identify(), 3);
  }
}

}  // namespace
}  // namespace nestprof::cuda
