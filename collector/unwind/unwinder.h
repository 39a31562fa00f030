#pragma once

#include <vector>

#include "collector/unwind/address_space.h"
#include "collector/unwind/sample.h"

namespace nestprof::collector {

struct Stack {
  std::vector<CodeLocation> frames;  // innermost first, and never empty
  bool reaches_root = false;
};

// Follows call frame information, so it needs no frame pointers. `stack` is reused for its memory.
void unwind(const Sample& sample, AddressSpace& space, Stack& stack);

}  // namespace nestprof::collector
