#pragma once

#include <cstdint>
#include <optional>

#include "db/types.h"

namespace nestprof::binary {

// Where control goes after an instruction.
enum class Flow : std::uint8_t { next, jump, branch, call, leave, trap };

// For a branch on an unsigned comparison, when it is taken.
enum class Condition : std::uint8_t { other, above, above_or_equal, below, below_or_equal };

// What an instruction does to the program's data. Stepping a counter or a pointer by a constant,
// comparing integers and copying a register are `none`: vector loops do those one at a time too.
enum class Work : std::uint8_t { none, transfer, integer, floating };

// A general-purpose register, numbered from 0 to 31 whatever its width.
using Register = std::optional<std::uint8_t>;

// base + index * scale + offset, or what memory holds there. That is enough to follow how the
// address of a jump table, a GOT slot or a function is formed.
struct Expression {
  Register base;
  Register index;
  std::uint8_t scale = 1;
  std::uint8_t load_bytes = 0;  // 0 if memory is not read
  bool sign_extends = false;
  std::uint64_t offset = 0;

  friend bool operator==(const Expression&, const Expression&) = default;
};

struct Instruction {
  Address address;
  std::uint8_t size = 1;
  bool padding = false;

  Flow flow = Flow::next;
  Condition condition = Condition::other;
  std::optional<Address> target;  // of a direct jump, branch or call

  std::uint32_t written = 0;  // a bit for each register
  // What the one written register gets, or where an indirect jump or call goes.
  std::optional<Expression> value;
  bool sets_flags = false;
  std::optional<std::uint64_t> compared_with;  // the constant of a comparison
  std::optional<std::uint64_t> mask;           // the constant of a bitwise and

  Work work = Work::none;
  bool packed = false;
  std::uint16_t vector_bits = 0;  // 0 unless packed, and where the processor decides (SVE)

  Address end() const { return address + size; }
  bool writes(std::uint8_t number) const { return (written >> number & 1) != 0; }
  bool is_indirect_jump() const { return flow == Flow::jump && !target; }
};

}  // namespace nestprof::binary
