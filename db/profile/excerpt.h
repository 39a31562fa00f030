#pragma once

namespace nestprof::db {

// How many lines after a directive or a kernel's launch are in `source_line`.
inline constexpr int kContextLines = 10;

// And how many above a sampled loop, where its directives stand.
inline constexpr int kDirectiveLines = 4;

}  // namespace nestprof::db
