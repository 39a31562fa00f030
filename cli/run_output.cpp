#include "cli/run_output.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "db/error.h"
#include "db/part/folder.h"
#include "db/profile/profile.h"

namespace nestprof::cli {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void cannot_write(const fs::path& output, const std::string& cause) {
  throw Error("cannot write {}: {}. Give -o a file in a folder that you can write.",
              output.string(), cause);
}

// A report on the running job may have merged what other ranks wrote.
bool holds_only(const fs::path& profile, const std::string& own_key) {
  try {
    const auto keys = db::Profile(profile).run_keys();
    return !keys.empty() && std::all_of(keys.begin(), keys.end(), [&](const std::string& key) {
      return key.starts_with(own_key);
    });
  } catch (const Error&) {
    return false;
  }
}

std::vector<fs::path> data_of_other_runs(const fs::path& output, const std::string& own_key) {
  std::vector<fs::path> found = db::part::list_run_folders(output);
  std::erase_if(found, [&](const fs::path& folder) {
    return folder.filename().native().starts_with(own_key) || db::part::list_parts(folder).empty();
  });
  if (fs::exists(output) && !holds_only(output, own_key)) found.push_back(output);
  return found;
}

// What stayed would be merged with the new run. Other ranks remove the same files meanwhile.
void remove_old(const fs::path& path) {
  std::error_code error;
  do {
    fs::remove_all(path, error);
  } while (error == std::errc::no_such_file_or_directory && fs::exists(fs::symlink_status(path)));
  if (error == std::errc::permission_denied || error == std::errc::operation_not_permitted) {
    throw Error("cannot replace {}: {}. Remove it, or give another -o.", path.string(),
                error.message());
  }
}

}  // namespace

void check_can_write(const fs::path& output) {
  const fs::path folder = fs::absolute(output).parent_path();
  if (access(folder.c_str(), W_OK | X_OK) != 0) cannot_write(output, std::strerror(errno));
  // One look, since with --force another rank may remove the file between two.
  const fs::file_status status = fs::status(output);
  if (!output.has_filename() || (fs::exists(status) && !fs::is_regular_file(status))) {
    cannot_write(output, "it is not a plain file");
  }
}

void prepare_output(const RunOptions& options, const std::string& own_key) {
  const fs::path& output = options.output;
  check_can_write(output);
  const std::vector<fs::path> others = data_of_other_runs(output, own_key);
  if (others.empty()) return;
  if (options.force) {
    for (const fs::path& path : others) remove_old(path);
  } else if (!options.append && options.repeat == 0) {
    throw Error(
        "{} already exists. Pass --append to add this run, --force to replace it, or another -o.",
        (fs::exists(output) ? output : db::part::parts_folder(output)).string());
  } else if (fs::exists(output)) {
    const db::Profile must_be_a_profile(output);
    if (access(output.c_str(), W_OK) != 0) cannot_write(output, std::strerror(errno));
  }
}

fs::path make_run_folder(const fs::path& output, const std::string& key) {
  fs::path folder = db::part::parts_folder(fs::absolute(output)) / key;
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) cannot_write(output, error.message());
  return folder;
}

}  // namespace nestprof::cli
