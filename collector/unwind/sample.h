#pragma once

#include <cstddef>
#include <cstring>
#include <optional>
#include <span>

#include "db/types.h"
#include "inject/registers.h"

namespace nestprof::collector {

// A thread at one moment: its registers, and its stack from the stack pointer up.
struct Sample {
  wire::Registers registers{};
  std::span<const std::byte> stack;
  Duration time{};    // the CPU time that it stands for
  Duration moment{};  // on the monotonic clock

  std::optional<std::uint64_t> read_word(std::uint64_t address) const {
    const std::uint64_t offset = address - registers[wire::kStackPointer];
    std::uint64_t word = 0;
    if (stack.size() < sizeof word || offset > stack.size() - sizeof word) return std::nullopt;
    std::memcpy(&word, stack.data() + offset, sizeof word);
    return word;
  }
};

}  // namespace nestprof::collector
