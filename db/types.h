#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <functional>

namespace nestprof {

using Duration = std::chrono::nanoseconds;
using Timestamp = std::chrono::sys_time<Duration>;

inline double seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

// An address as the binary was linked (what objdump prints), not as it was loaded.
struct Address {
  std::uint64_t value = 0;

  friend auto operator<=>(Address, Address) = default;
  friend Address operator+(Address address, std::uint64_t bytes) { return {address.value + bytes}; }
  friend std::uint64_t operator-(Address a, Address b) { return a.value - b.value; }
};

}  // namespace nestprof

template <>
struct std::hash<nestprof::Address> {
  std::size_t operator()(nestprof::Address address) const noexcept { return address.value; }
};
