#pragma once

#include <filesystem>
#include <string>

namespace nestprof {

// The events of `list`, separated by commas, with named sets expanded and repeats removed. Throws
// if one is unknown or cannot be counted here.
//
// With `runs_elsewhere`, an event that another kind of node may have only earns a warning on
// stderr.
std::string expand_and_check_counters(const std::string& list,
                                      const std::filesystem::path& library_folder,
                                      bool runs_elsewhere);

}  // namespace nestprof
