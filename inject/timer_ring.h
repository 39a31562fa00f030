#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "inject/registers.h"

namespace nestprof::wire {

// Shared memory that one thread's signal handler fills and the collector empties. The slots follow
// this header, and each is followed by room for its stack.
struct TimerRing {
  static constexpr std::uint64_t kSlots = 32;

  struct Slot {
    std::int64_t nanoseconds;  // the CPU time that this sample stands for
    std::int64_t moment;       // on CLOCK_MONOTONIC
    std::uint64_t stack_bytes;
    Registers registers;

    std::byte* stack() { return reinterpret_cast<std::byte*>(this + 1); }
  };

  alignas(64) std::atomic<std::uint64_t> written;
  // The position of the first slot. The writer starts there again whenever the ring is empty, so
  // that the other slots take no memory unless the collector falls behind.
  std::atomic<std::uint64_t> origin;
  std::atomic<std::uint64_t> lost;
  alignas(64) std::atomic<std::uint64_t> read;

  // `stack_room` is a multiple of 8.
  static std::size_t size(std::size_t stack_room) {
    return sizeof(TimerRing) + kSlots * (sizeof(Slot) + stack_room);
  }

  Slot& slot(std::uint64_t position, std::size_t stack_room) {
    auto* first = reinterpret_cast<std::byte*>(this + 1);
    const std::uint64_t index = (position - origin.load(std::memory_order_relaxed)) % kSlots;
    return *reinterpret_cast<Slot*>(first + index * (sizeof(Slot) + stack_room));
  }
};

}  // namespace nestprof::wire
