#pragma once

#include <functional>

#include "aggregate/binary/flow/flow_graph.h"
#include "aggregate/binary/source/source_files.h"

namespace nestprof::binary {

// The name of the function whose code a scope holds. The scope may be null.
using ScopeName = std::function<std::string(const Scope*)>;

// The loops of a function, with their code, lines and vectorisation. `unit` may be null.
std::vector<Loop> describe_loops(const FlowGraph& flow, const Unit* unit, SourceFiles& sources,
                                 const ScopeName& scope_name);

}  // namespace nestprof::binary
