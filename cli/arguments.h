#pragma once

#include <functional>
#include <string>
#include <vector>

namespace nestprof::cli {

// Does what the user asked for, and returns the exit status.
using Action = std::function<int()>;

// `words` are the arguments after the program's name. Throws Error if they make no sense.
Action parse_arguments(std::vector<std::string> words);

}  // namespace nestprof::cli
