#pragma once

namespace nestprof::db {

// How many lines after a directive or a kernel's launch are in `source_line`.
inline constexpr int kContextLines = 10;

}  // namespace nestprof::db
