#pragma once

#include "aggregate/binary/elf/byte_reader.h"
#include "aggregate/binary/flow/instruction.h"

namespace nestprof::binary::x86_64 {

// The instruction at the start of `bytes`, or a trap if there is none.
Instruction decode(Bytes bytes, Address address);

}  // namespace nestprof::binary::x86_64
