#pragma once

#include <string>

#include "aggregate/binary/elf/byte_reader.h"
#include "db/types.h"

namespace nestprof::binary::x86_64 {

// The instruction that `bytes` start with, in AT&T syntax. A branch shows the address it goes to.
std::string assembly_of(Bytes bytes, Address address);

}  // namespace nestprof::binary::x86_64
