#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "db/sqlite.h"

namespace nestprof::db {

// A merged profile, open for reading. docs/schema.md describes what it holds.
class Profile {
 public:
  static constexpr std::int32_t kApplicationId = 0x4e505246;  // "NPRF"
  static constexpr std::int32_t kVersion = 1;

  // Throws an Error with a remedy if `path` is missing, a folder, no profile, cut short, or from a
  // newer version. Messages and titles call it `shown_as`, if that is given.
  explicit Profile(const std::filesystem::path& path, const std::filesystem::path& shown_as = {});

  const std::filesystem::path& path() const { return path_; }
  const Database& database() const { return database_; }

  // The key of run_0, of run_1, and so on.
  std::vector<std::string> run_keys() const;

 private:
  std::filesystem::path path_;
  Database database_;
};

// Makes the tables and views of a profile in an empty database.
void create_profile_schema(const Database& database);

}  // namespace nestprof::db
