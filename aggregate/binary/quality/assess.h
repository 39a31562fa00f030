#pragma once

#include "aggregate/binary/quality/body.h"

namespace nestprof::binary {

// All that a loop's own code shows. Its version depends on the loops beside it, and is left plain.
Quality assess(const Code& code, const StackFrame& frame, const GraphLoop& loop);

}  // namespace nestprof::binary
