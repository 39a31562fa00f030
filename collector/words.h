#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nestprof::collector {

// A separator at the very end starts no further piece.
std::vector<std::string_view> split(std::string_view text, char separator);

// A line that a shell would read back as these words.
std::string shell_line(std::span<const std::string> words);

}  // namespace nestprof::collector
