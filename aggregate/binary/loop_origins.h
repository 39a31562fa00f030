#pragma once

#include "aggregate/binary/flow/flow_graph.h"
#include "aggregate/binary/flow/loop_nest.h"
#include "aggregate/binary/source/source_files.h"

namespace nestprof::binary {

// What a machine-code loop was made from.
struct Origin {
  // The line of the statement, or the best guess at it, in the scope where it is written.
  Position position;
  const Statement* statement = nullptr;  // null unless the source text confirmed it
};

// One for each loop. `positions` has the innermost position of each instruction.
std::vector<Origin> find_origins(const FlowGraph& flow, const std::vector<GraphLoop>& loops,
                                 const std::vector<Position>& positions, SourceFiles& sources);

}  // namespace nestprof::binary
