#pragma once

#include <functional>

#include "aggregate/binary/quality/body.h"
#include "aggregate/binary/source/source_files.h"

namespace nestprof::binary {

// The name of the function whose code a scope holds. The scope may be null.
using ScopeName = std::function<std::string(const Scope*)>;

// The loops of a function, with their code, lines and quality. `unit` may be null.
std::vector<Loop> describe_loops(const Code& code, const Unit* unit, SourceFiles& sources,
                                 const ScopeName& scope_name);

}  // namespace nestprof::binary
