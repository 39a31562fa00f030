#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

// Where parts lie: FILE.db.parts/RUN_KEY/NAME.part, and FILE.db.parts/RUN_KEY/BUILD_ID.elf for
// binaries that the merge could not find otherwise.
namespace nestprof::db::part {

std::filesystem::path parts_folder(const std::filesystem::path& profile);
std::filesystem::path part_file(const std::filesystem::path& run_folder, std::string_view name);
std::filesystem::path kept_binary(const std::filesystem::path& run_folder,
                                  std::string_view build_id);

// Both are sorted, and empty if the folder does not exist.
std::vector<std::filesystem::path> list_run_folders(const std::filesystem::path& profile);
std::vector<std::filesystem::path> list_parts(const std::filesystem::path& run_folder);

// The write-ahead log, which holds a part's latest commits until its collector closes it.
std::filesystem::path log_of(const std::filesystem::path& part);

}  // namespace nestprof::db::part
