#pragma once

#include <filesystem>
#include <string>

#include "cli/run.h"

namespace nestprof::cli {

// Throws Error if no profile can be written there.
void check_can_write(const std::filesystem::path& output);

// Makes sure, before the job starts, that its profile can be written and would replace nothing that
// the user did not give up. Runs whose key starts with `own_key` are other ranks of this launch.
void prepare_output(const RunOptions& options, const std::string& own_key);

// Makes the folder for one run's parts, and returns its absolute path.
std::filesystem::path make_run_folder(const std::filesystem::path& output, const std::string& key);

}  // namespace nestprof::cli
