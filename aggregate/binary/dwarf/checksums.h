#pragma once

#include <string>
#include <vector>

#include "aggregate/binary/elf/byte_reader.h"

namespace nestprof::binary {

// The MD5 sum in hex of each file of the line table at the start of `table`, by file index.
// A sum is empty, or absent, where none was recorded. libdw does not hand these out.
std::vector<std::string> read_checksums(Bytes table);

}  // namespace nestprof::binary
