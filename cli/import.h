#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace nestprof::cli {

struct ImportOptions {
  std::vector<std::string> logs;  // none, or "-", is standard input
  std::filesystem::path output;
  std::string label;
  bool append = false;
  bool force = false;
  bool quiet = false;
};

int import_command(const ImportOptions& options);

}  // namespace nestprof::cli
