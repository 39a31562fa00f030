#pragma once

#include "aggregate/binary/elf/byte_reader.h"
#include "aggregate/binary/flow/instruction.h"
#include "aggregate/binary/flow/operation.h"

namespace nestprof::binary::x86_64 {

// rsp, rbp; and calls keep rbx and r12 to r15 too.
inline constexpr Convention kConvention{4, 5, true, 0xf038};

// `bytes` start with `instruction`.
Operation operation_of(Bytes bytes, const Instruction& instruction);

}  // namespace nestprof::binary::x86_64
