#pragma once

#include <filesystem>
#include <string>

#include "db/descriptor.h"

namespace nestprof::aggregate {

// Makes a second merge of one profile wait, where the file system has locks.
class MergeLock {
 public:
  explicit MergeLock(const std::filesystem::path& parts_folder);
  ~MergeLock();
  MergeLock(const MergeLock&) = delete;
  MergeLock& operator=(const MergeLock&) = delete;

  static std::filesystem::path file_in(const std::filesystem::path& parts_folder) {
    return parts_folder / "merge.lock";
  }

  bool held() const { return static_cast<bool>(file_); }

 private:
  std::filesystem::path path_;
  Descriptor file_;
};

// A file that is written aside and then takes another's place, in one step. If it does not, it is
// removed.
class Replacement {
 public:
  // Notes the state of `target`, which need not exist.
  Replacement(std::filesystem::path target, std::filesystem::path aside);
  ~Replacement();
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;

  // Makes the file aside, as a copy of the target if there is one. Returns its path.
  const std::filesystem::path& begin() const;

  // Returns once the new file is durable. Throws Error if the target has changed meanwhile.
  void commit() const;

 private:
  std::filesystem::path target_;
  std::filesystem::path aside_;
  std::string state_;
};

}  // namespace nestprof::aggregate
