#pragma once

#include "aggregate/binary/flow/instruction.h"
#include "aggregate/binary/x86_64/decoded.h"

namespace nestprof::binary::x86_64 {

// Sets `work`, `packed` and `vector_bits`, given the operands that the assembly shows.
void classify_work(const ZydisDecodedInstruction& decoded, Operands operands,
                   Instruction& instruction);

}  // namespace nestprof::binary::x86_64
