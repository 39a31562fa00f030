#pragma once

#include <Zydis/Zydis.h>

#include <span>

#include "aggregate/binary/flow/instruction.h"

namespace nestprof::binary::x86_64 {

// Sets `work`, `packed` and `vector_bits`, given the operands that the assembly shows.
void classify_work(const ZydisDecodedInstruction& decoded,
                   std::span<const ZydisDecodedOperand> operands, Instruction& instruction);

}  // namespace nestprof::binary::x86_64
