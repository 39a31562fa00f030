#include "db/part/folder.h"

#include <algorithm>

namespace nestprof::db::part {
namespace fs = std::filesystem;
namespace {

std::vector<fs::path> list(const fs::path& folder, bool (*wanted)(const fs::directory_entry&)) {
  std::vector<fs::path> paths;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(folder, absent)) {
    if (wanted(entry)) paths.push_back(entry.path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

}  // namespace

fs::path parts_folder(const fs::path& profile) { return fs::path(profile) += ".parts"; }

fs::path part_file(const fs::path& run_folder, std::string_view name) {
  return (run_folder / name) += ".part";
}

fs::path kept_binary(const fs::path& run_folder, std::string_view build_id) {
  return (run_folder / build_id) += ".elf";
}

std::vector<fs::path> list_run_folders(const fs::path& profile) {
  return list(parts_folder(profile), [](const auto& entry) { return entry.is_directory(); });
}

std::vector<fs::path> list_parts(const fs::path& run_folder) {
  return list(run_folder, [](const auto& entry) { return entry.path().extension() == ".part"; });
}

fs::path log_of(const fs::path& part) { return fs::path(part) += "-wal"; }

}  // namespace nestprof::db::part
