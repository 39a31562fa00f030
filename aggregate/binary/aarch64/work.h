#pragma once

#include "aggregate/binary/aarch64/word.h"
#include "aggregate/binary/flow/instruction.h"

namespace nestprof::binary::aarch64 {

// Sets `work`, `packed` and `vector_bits`.
void classify_work(Word word, Instruction& instruction);

}  // namespace nestprof::binary::aarch64
