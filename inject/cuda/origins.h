#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <vector>

namespace nestprof::cuda {

enum class OriginId : std::uint32_t { kUnknown = 0 };

// The stacks that CUDA was called from, and which of them asked for each piece of recent GPU work.
// Its size is bounded: past the bounds, work has no origin, and never a wrong one.
class Origins {
 public:
  using Sites = std::span<const void* const>;

  OriginId add(Sites sites);
  Sites sites(OriginId origin);

  void remember(std::uint32_t correlation, OriginId origin);
  Sites recall(std::uint32_t correlation);

 private:
  static constexpr std::size_t kMostStacks = 1 << 15;
  static constexpr std::size_t kRecentCalls = 1 << 20;

  std::mutex mutex_;
  std::map<std::vector<const void*>, OriginId> ids_;
  std::vector<Sites> by_id_{Sites{}};
  // A correlation id in the upper half, and its origin in the lower.
  std::array<std::atomic<std::uint64_t>, kRecentCalls> recent_{};
};

}  // namespace nestprof::cuda
