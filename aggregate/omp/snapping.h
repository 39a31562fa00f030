#pragma once

#include "aggregate/omp/directives.h"
#include "aggregate/omp/runtime_calls.h"

namespace nestprof::aggregate::omp {

// Where a call to the runtime is written.
struct Origin {
  binary::SourceFrame source;
  const Directive* directive = nullptr;  // null if only the line is known
};

// Empty if it is unknown. There are several where the compiler merged the calls of some branches.
using Origins = std::vector<Origin>;

// Of a call whose line is true, as clang's are.
Origin origin_at(wire::Construct call, const binary::SourceFrame& source,
                 SourceDirectives& sources);

// Of the region or task whose outlined function this is.
Origins origin_of_body(const binary::Function& body, SourceDirectives& sources);

// Of each of a function's calls.
//
// GCC gives most of its calls no line, so that they seem to be a part of whatever code lies before
// them. They are known by the code that they delimit, or else by their order.
std::vector<Origins> snap(binary::Binary& binary, const binary::Function& function,
                          const RuntimeCalls& calls, SourceDirectives& sources);

// The last directive inside `region` that could make such a call, or null.
const Directive* last_in(const Origin& region, wire::Construct call, SourceDirectives& sources);

}  // namespace nestprof::aggregate::omp
