#pragma once

#include <filesystem>
#include <vector>

#include "aggregate/binary/binary.h"
#include "cli/output.h"

namespace nestprof::cli {

struct InspectOptions {
  std::filesystem::path binary;
  std::vector<binary::SourceMapping> source_map;
  OutputOptions output;
};

int inspect_command(const InspectOptions& options);

}  // namespace nestprof::cli
