#pragma once

#include "db/types.h"

namespace nestprof::collector {

inline Timestamp now() { return std::chrono::system_clock::now(); }

}  // namespace nestprof::collector
