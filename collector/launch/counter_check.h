#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace nestprof {

struct CounterCheck {
  std::string events;  // separated by commas, with named sets expanded and repeats removed
  std::optional<std::string> warning;
};

// Throws if an event of `list` is unknown or cannot be counted here. With `runs_elsewhere`, what
// another of the job's nodes may be able to count only earns a warning.
CounterCheck check_counters(const std::string& list, const std::filesystem::path& library_folder,
                            bool runs_elsewhere);

}  // namespace nestprof
