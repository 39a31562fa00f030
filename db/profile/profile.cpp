#include "db/profile/profile.h"

#include <cerrno>
#include <cstring>
#include <fstream>

#include "db/error.h"
#include "db/part/records.h"

namespace nestprof::db {
namespace fs = std::filesystem;
namespace {

constexpr const char* kSchema =
#include "schema.sql.inc"

#include "views.sql.inc"

#include "counters.sql.inc"
#include "cuda.sql.inc"
#include "data.sql.inc"
#include "gpu_use.sql.inc"
#include "omp.sql.inc"
#include "stated.sql.inc"
#include "timeline.sql.inc"
    ;

// The start of an SQLite file: https://www.sqlite.org/fileformat.html#the_database_header
class Header {
 public:
  explicit Header(std::istream& file) : bytes_(kSize, '\0') {
    file.read(bytes_.data(), kSize);
    bytes_.resize(file.gcount());
  }

  bool looks_like_sqlite() const { return kMagic.starts_with(bytes_.substr(0, kMagic.size())); }
  bool whole() const { return bytes_.size() == kSize; }
  std::int64_t version() const { return number(60, 4); }
  std::int64_t application_id() const { return number(68, 4); }
  std::uintmax_t file_size() const {
    const std::int64_t page_size = number(16, 2);
    return number(28, 4) * (page_size == 1 ? 65536 : page_size);
  }

 private:
  static constexpr int kSize = 100;
  static constexpr std::string_view kMagic = "SQLite format 3";

  std::int64_t number(int offset, int size) const {
    std::int64_t value = 0;
    for (const unsigned char byte : bytes_.substr(offset, size)) value = value << 8 | byte;
    return value;
  }

  std::string bytes_;
};

// SQLite would find a file to be cut short only on reaching the missing pages, or not at all.
const fs::path& checked(const fs::path& path, const std::string& name) {
  constexpr const char* kWanted = "Give the file that `nestprof run -o FILE.db` wrote.";
  constexpr const char* kCopyAgain = "Copy it again from where it was made, or repeat the run.";
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (status.type() == fs::file_type::not_found) {
    throw Error("{} does not exist. {}", name, kWanted);
  }
  if (fs::is_directory(status)) throw Error("{} is a folder, not a profile. {}", name, kWanted);
  if (fs::is_other(status)) throw Error("{} is not a regular file. {}", name, kWanted);
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error("cannot read {}: {}. Check its permissions.", name, std::strerror(errno));

  const Header header(file);
  const std::uintmax_t size = fs::file_size(path);
  if (size == 0) throw Error("{} is empty, not a nestprof profile. {}", name, kWanted);
  if (!header.looks_like_sqlite()) throw Error("{} is not a nestprof profile. {}", name, kWanted);
  if (!header.whole()) throw Error("{} is cut short: it has {} bytes. {}", name, size, kCopyAgain);
  if (header.application_id() == part::kApplicationId) {
    throw Error("{} is one node's part of a profile. Give FILE.db, the name before \".parts\".",
                name);
  }
  if (header.application_id() != Profile::kApplicationId) {
    throw Error("{} is an SQLite database, but not a nestprof profile. {}", name, kWanted);
  }
  if (header.version() > Profile::kVersion) {
    throw Error(
        "{} is from a newer version of nestprof: its format is {}, and this one reads up to {}. "
        "Upgrade nestprof.",
        name, header.version(), Profile::kVersion);
  }
  if (size < header.file_size()) {
    throw Error("{} is cut short: it has {} of its {} bytes. {}", name, size, header.file_size(),
                kCopyAgain);
  }
  return path;
}

}  // namespace

Profile::Profile(const fs::path& path, const fs::path& shown_as)
    : path_(shown_as.empty() ? path : shown_as),
      database_(checked(path, path_.string()), Database::Access::kRead) {
  // Else each query would lock and check the file anew, and reports make several for each thread.
  database_.execute("BEGIN");
}

std::vector<std::string> Profile::run_keys() const {
  std::vector<std::string> keys;
  Statement select = database_.query("SELECT key FROM run ORDER BY number");
  for (std::string key; select.next(key);) keys.push_back(key);
  return keys;
}

void create_profile_schema(const Database& database) {
  database.execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                               Profile::kApplicationId, Profile::kVersion)
                       .c_str());
  database.execute(kSchema);
}

}  // namespace nestprof::db
