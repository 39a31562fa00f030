#pragma once

#include <filesystem>
#include <vector>

#include "aggregate/binary/binary.h"

namespace nestprof::cli {

struct MergeOptions {
  std::filesystem::path profile;
  std::vector<binary::SourceMapping> source_map;
};

int merge_command(const MergeOptions& options);

}  // namespace nestprof::cli
