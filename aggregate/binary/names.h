#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace nestprof::binary {

// The name that the user wrote: with its C++ scope, without parameters, return type or Fortran
// module. A clone keeps its suffix, as in `solve.constprop.0`. Names in C can end in an underscore
// too, so `fortran` says whether to take it off.
std::string demangle(std::string_view symbol, bool fortran);

// The suffix by which a compiler tells a copy from its function, such as `.part.0`, or empty.
std::string_view clone_suffix(std::string_view symbol);

// If this is the symbol of an outlined OpenMP body, the symbol of the user's function.
// That is empty where the compiler leaves it out, as clang 14 does.
std::optional<std::string_view> outlined_from(std::string_view symbol);

// `f` for `f.cold` and `f.cold.2`.
std::optional<std::string_view> hot_symbol(std::string_view symbol);

// Whether a binary that has or imports this symbol holds Fortran.
bool is_fortran_symbol(std::string_view symbol);

}  // namespace nestprof::binary
