#include "aggregate/merge/merge.h"

#include <unistd.h>

#include <algorithm>
#include <random>

#include "aggregate/merge/profile_writer.h"
#include "aggregate/merge/replacement.h"
#include "db/error.h"
#include "db/part/folder.h"

namespace nestprof::aggregate {
namespace fs = std::filesystem;
namespace {

// An empty file holds nothing that could be lost.
std::optional<db::Profile> existing_profile(const fs::path& path) {
  std::error_code error;
  if (fs::file_size(path, error) == 0 || error == std::errc::no_such_file_or_directory) return {};
  return db::Profile(path);
}

struct Outcome {
  MergeResult result;
  bool written = false;
  std::vector<fs::path> spent;  // parts that may go once the profile is durable
};

// Writes the profile with the parts added into `replacement`, unless they add nothing to it.
Outcome add_parts(const fs::path& path, const Replacement& replacement,
                  const MergeOptions& options) {
  const std::optional<db::Profile> before = existing_profile(path);
  const std::vector<fs::path> parts = list_all_parts(path);
  const auto progress = [&](std::size_t done) {
    if (options.progress && !parts.empty()) options.progress("Merging parts", done, parts.size());
  };
  Outcome outcome;
  MergeResult& result = outcome.result;
  std::unique_ptr<ProfileWriter> writer;
  PartQueue queue(parts);
  for (std::size_t index = 0; index < parts.size(); ++index) {
    progress(index);
    const PartFile part = queue.next();
    if (part.problem && !fs::exists(part.path)) continue;  // another merge took it
    const bool held = before && already_holds(before->database(), part);
    if (!held) {
      if (!writer) {
        writer =
            std::make_unique<ProfileWriter>(replacement.begin(), options.source_map, parts.size());
      }
      writer->add(part);
    }
    if (part.problem) {
      ++result.damaged;
      result.warnings.push_back(*part.problem + " It is left in place; the others are merged.");
      continue;
    }
    ++(held ? result.unchanged : result.merged);
    if (!held && part.digested) ++result.digested;
    if (options.remove_unfinished || (part.rows && part.rows->node.finished)) {
      outcome.spent.push_back(part.path);
    } else {
      ++result.unfinished;
    }
  }
  if (writer) writer->finish();
  progress(parts.size());
  outcome.written = writer != nullptr;
  return outcome;
}

// What cannot be removed is recognised by the next merge, so errors do no harm.
void remove_spent(const fs::path& profile, const std::vector<fs::path>& parts) {
  for (const fs::path& part : parts) {
    // In this order, since a part without its log would read as an older one.
    if (unlink(part.c_str()) == 0) unlink(db::part::log_of(part).c_str());
    unlink(db::part::digest_of(part).c_str());
  }
  for (const fs::path& folder : db::part::list_run_folders(profile)) {
    const bool merged_from = std::ranges::any_of(
        parts, [&](const fs::path& part) { return part.parent_path() == folder; });
    // A folder without parts may be that of a run that is just starting.
    if (!merged_from || !db::part::list_parts(folder).empty()) continue;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
      if (entry.path().extension() == ".elf") fs::remove(entry.path(), ignored);
    }
    rmdir(folder.c_str());
  }
}

fs::path with_random_suffix(fs::path path) {
  return path += fmt::format("-{:08x}{:08x}", std::random_device()(), std::random_device()());
}

bool can_merge_in_place(const fs::path& path) {
  return access(fs::absolute(path).parent_path().c_str(), W_OK) == 0 &&
         access(db::part::parts_folder(path).c_str(), W_OK) == 0;
}

MergeResult merge_in_place(const fs::path& path, const MergeOptions& options) {
  const MergeLock lock(db::part::parts_folder(path));
  const fs::path target = fs::is_symlink(path) ? fs::weakly_canonical(path) : path;
  const fs::path aside = fs::path(target) += ".merging";
  const Replacement replacement(target, lock.held() ? aside : with_random_suffix(aside));
  const Outcome outcome = add_parts(path, replacement, options);
  if (outcome.written) replacement.commit();
  remove_spent(path, outcome.spent);
  return outcome.result;
}

}  // namespace

MergeResult merge(const fs::path& path, const MergeOptions& options) {
  MergeResult result;
  if (!list_all_parts(path).empty()) {
    if (access(fs::absolute(path).parent_path().c_str(), W_OK) != 0) {
      throw Error(
          "cannot merge into {}: its folder cannot be written. Copy {} to a folder of your own, "
          "or use `nestprof report`, which needs to write nothing there.",
          path.string(), db::part::parts_folder(path).string());
    }
    result = merge_in_place(path, options);
    rmdir(db::part::parts_folder(path).c_str());
  }
  const db::Profile check(path);
  return result;
}

db::Profile open_profile(const fs::path& path, const MergeOptions& options) {
  if (list_all_parts(path).empty()) return db::Profile(path);
  if (can_merge_in_place(path)) {
    merge(path, options);
    return db::Profile(path);
  }
  const fs::path temporary = with_random_suffix(fs::temp_directory_path() / "nestprof");
  const Replacement never_committed(path, temporary);
  // An open file outlives its name.
  return db::Profile(add_parts(path, never_committed, options).written ? temporary : path, path);
}

}  // namespace nestprof::aggregate
