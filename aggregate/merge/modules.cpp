#include "aggregate/merge/modules.h"

#include <sys/stat.h>

#include <cerrno>
#include <cstring>

#include "aggregate/merge/categories.h"
#include "db/error.h"
#include "db/part/folder.h"

namespace nestprof::aggregate {
namespace fs = std::filesystem;
namespace {

std::string identity_of(const db::part::Module& recorded) {
  if (!recorded.build_id.empty()) return recorded.build_id;
  return fmt::format("{} {} {}", recorded.path, recorded.size,
                     recorded.modified_at.time_since_epoch().count());
}

bool has_size_and_time(const struct stat& status, const db::part::Module& recorded) {
  const Timestamp modified(std::chrono::seconds(status.st_mtim.tv_sec) +
                           Duration(status.st_mtim.tv_nsec));
  return status.st_size == recorded.size && modified == recorded.modified_at;
}

}  // namespace

Modules::Modules(const db::Database& database, std::vector<binary::SourceMapping> source_map)
    : database_(database), source_map_(std::move(source_map)) {}

Module& Modules::add(const db::part::Module& recorded) {
  const auto [entry, is_new] = by_identity_.try_emplace(identity_of(recorded));
  auto& [identity, module] = *entry;
  if (is_new) {
    database_.run(
        "INSERT OR IGNORE INTO module (identity, name, path, build_id, is_program, category_id) "
        "VALUES (?, ?, ?, nullif(?, ''), ?, ?)",
        identity, fs::path(recorded.path).filename().string(), recorded.path, recorded.build_id,
        recorded.is_program, module_category(recorded.path, recorded.is_program));
    database_.query("SELECT id, name, category_id FROM module WHERE identity = ?", identity)
        .next(module.id, module.name, module.category);
  }
  return module;
}

Module& Modules::anonymous() { return add({.path = "[no file]"}); }

std::optional<std::string> Modules::open(Module& module, const db::part::Module& recorded,
                                         const fs::path& run_folder) {
  try_file(module, recorded, db::part::kept_binary(run_folder, recorded.kept_name()));
  if (recorded.path.starts_with('[')) return std::nullopt;  // the kernel's, with no file to restore
  try_file(module, recorded, recorded.path);
  if (module.binary) return std::nullopt;
  return fmt::format(
      "{} {}, so its time is in one row, without functions or loops. Repeat the run, and leave "
      "that file in place until the profile is merged.",
      recorded.path, module.refused.at(recorded.path));
}

void Modules::try_file(Module& module, const db::part::Module& recorded,
                       const fs::path& file) const {
  if (module.binary || module.refused.contains(file)) return;
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) {
    module.refused[file] = fmt::format("was missing at the merge ({})", std::strerror(errno));
    return;
  }
  try {
    auto found = std::make_unique<binary::Binary>(file, source_map_, recorded.path);
    const bool same = recorded.build_id.empty() ? has_size_and_time(status, recorded)
                                                : found->build_id() == recorded.build_id;
    if (same) {
      module.binary = std::move(found);
    } else {
      module.refused[file] = "has been rebuilt or replaced since the run";
    }
  } catch (const Error& error) {
    module.refused[file] = fmt::format("could not be read ({})", error.what());
  }
}

void Modules::save_problems() const {
  for (const auto& [identity, module] : by_identity_) {
    if (!module.binary || module.category != db::Category::kExe) continue;
    for (const std::string& problem : module.binary->problems()) {
      database_.run("INSERT OR IGNORE INTO module_problem VALUES (?, ?)", module.id, problem);
    }
  }
}

}  // namespace nestprof::aggregate
