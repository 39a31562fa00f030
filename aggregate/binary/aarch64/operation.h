#pragma once

#include "aggregate/binary/aarch64/word.h"
#include "aggregate/binary/flow/instruction.h"
#include "aggregate/binary/flow/operation.h"

namespace nestprof::binary::aarch64 {

// sp, x29; and calls keep x19 to x28 and d8 to d15 too.
inline constexpr Convention kConvention{31, 29, false, 0xff00'bff80000};

// `bytes` start with `instruction`.
Operation operation_of(Bytes bytes, const Instruction& instruction);

// Its parts, each for one group of encodings.
Operation memory_operation(Word word, Address address);
Operation sve_memory_operation(Word word);
Operation scalar_floating_operation(Word word);
Operation neon_operation(Word word, const Instruction& instruction);
Operation sve_operation(Word word, const Instruction& instruction);

inline Location vector(unsigned number) {
  return kFirstVector + static_cast<Location>(number % 32);
}

// Those of the general registers that are not the zero register.
inline std::vector<Location> general(std::initializer_list<unsigned> numbers) {
  std::vector<Location> locations;
  for (const unsigned number : numbers) {
    if (number != kZeroRegister) locations.push_back(static_cast<Location>(number));
  }
  return locations;
}

}  // namespace nestprof::binary::aarch64
