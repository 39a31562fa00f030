#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace nestprof::cli {

// For a summary that goes to a log or a pipe.
inline constexpr std::size_t kDefaultWidth = 100;

// The width of the terminal that `fd` is, else the variable COLUMNS, else unknown.
std::optional<std::size_t> terminal_width(int fd);

// Prints "nestprof: MESSAGE" on stderr, with any control characters made harmless.
void tell(std::string_view message);

}  // namespace nestprof::cli
