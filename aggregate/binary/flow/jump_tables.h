#pragma once

#include "aggregate/binary/flow/flow_graph.h"

namespace nestprof::binary {

// Links each `switch` and computed `goto` to its cases. Returns the other indirect jumps.
std::vector<Node> link_jump_tables(FlowGraph& flow, const ElfFile& elf);

}  // namespace nestprof::binary
