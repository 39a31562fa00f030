#include "aggregate/merge/replacement.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>

#include "db/error.h"

namespace nestprof::aggregate {
namespace fs = std::filesystem;
namespace {

// Empty if there is no such file.
std::string state_of(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return {};
  return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec);
}

bool is_file_at(const Descriptor& file, const fs::path& path) {
  struct stat opened {};
  struct stat named {};
  return fstat(file.get(), &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

void sync(const fs::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  // Some file systems cannot sync a folder, and one that cannot be listed cannot be opened.
  if (file && fsync(file.get()) != 0 && errno != EINVAL) {
    throw Error("cannot write {}: {}. The parts are kept; merge them once that is mended.",
                path.string(), std::strerror(errno));
  }
}

}  // namespace

MergeLock::MergeLock(const fs::path& parts_folder) : path_(file_in(parts_folder)) {
  // The holder removes the file, and a lock on a removed file keeps nobody out.
  while (!file_) {
    Descriptor file(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (!file) return;
    if (flock(file.get(), LOCK_EX) != 0) {
      if (errno == EINTR) continue;
      unlink(path_.c_str());
      return;
    }
    if (is_file_at(file, path_)) file_ = std::move(file);
  }
}

MergeLock::~MergeLock() {
  if (file_) unlink(path_.c_str());
}

Replacement::Replacement(fs::path target, fs::path aside)
    : target_(std::move(target)), aside_(std::move(aside)), state_(state_of(target_)) {}

Replacement::~Replacement() { unlink(aside_.c_str()); }

const fs::path& Replacement::begin() const {
  unlink(aside_.c_str());  // a killed merge's
  if (state_.empty()) return aside_;
  std::error_code error;
  fs::copy_file(target_, aside_, error);
  if (!error) fs::permissions(aside_, fs::perms::owner_write, fs::perm_options::add, error);
  if (error) {
    throw Error("cannot copy {} to {}: {}. The parts are kept; merge them once that is mended.",
                target_.string(), aside_.string(), error.message());
  }
  return aside_;
}

void Replacement::commit() const {
  sync(aside_);
  if (state_of(target_) != state_) {
    throw Error("{} changed while parts were merged into it. Nothing is lost; try again.",
                target_.string());
  }
  if (rename(aside_.c_str(), target_.c_str()) != 0) {
    throw Error("cannot replace {}: {}. The parts are kept; merge them once that is mended.",
                target_.string(), std::strerror(errno));
  }
  sync(fs::absolute(target_).parent_path());
}

}  // namespace nestprof::aggregate
