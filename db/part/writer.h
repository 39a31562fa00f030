#pragma once

#include <filesystem>

#include "db/part/records.h"
#include "db/sqlite.h"

namespace nestprof::db::part {

// Writes a new part. A commit takes no lock, makes no file and does not sync, because a thousand
// nodes may share one metadata server. It survives SIGKILL all the same.
class Writer {
 public:
  explicit Writer(const std::filesystem::path& path);

  // All or nothing: after an Error, the same rows can be committed again.
  void commit(const Rows& rows);

 private:
  Database database_;
  bool has_schema_ = false;
  std::size_t sample_rows_ = 0;
  std::size_t folded_sample_rows_ = 0;
};

}  // namespace nestprof::db::part
