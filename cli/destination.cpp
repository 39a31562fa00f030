#include "cli/destination.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <iostream>

#include "db/error.h"

namespace nestprof::cli {
namespace {

namespace fs = std::filesystem;

// Also where neither exists yet, as with a profile that is still to be merged.
bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code error;
  if (fs::equivalent(a, b, error)) return true;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(a), error);
  return !error && resolved == fs::weakly_canonical(fs::absolute(b), error);
}

fs::path checked_file(const fs::path& file, const std::vector<fs::path>& inputs) {
  if (file.empty() || file == "-") return {};
  if (std::ranges::any_of(inputs, [&](const fs::path& input) { return same_file(file, input); })) {
    throw Error("-o {} would overwrite the file being read; choose another name", file.string());
  }
  return file;
}

// Returns the errno of the first write that failed, or 0.
int write_to(std::streambuf* buffer, const Destination::Writer& writer) {
  std::ostream out(buffer);
  out.exceptions(std::ios::badbit);
  try {
    writer(out);
    out.flush();
  } catch (const std::ios::failure&) {
    return errno;
  }
  return 0;
}

// Not a device, nor a link.
void remove_unfinished(const fs::path& file) {
  std::error_code ignored;
  if (fs::is_regular_file(fs::symlink_status(file, ignored))) fs::remove(file, ignored);
}

}  // namespace

Destination::Destination(const fs::path& file, const std::vector<fs::path>& inputs)
    : file_(checked_file(file, inputs)) {}

void Destination::write(const Writer& writer) const {
  // A closed pipe and a file size limit become failed writes.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  if (!file_.empty()) return write_file(writer);
  const int error = write_to(std::cout.rdbuf(), writer);
  if (error != 0 && error != EPIPE) {
    throw Error("cannot write to standard output: {}; write to a file with -o",
                std::strerror(error));
  }
}

void Destination::write_file(const Writer& writer) const {
  std::filebuf file;
  if (!file.open(file_, std::ios::out)) {
    throw Error("cannot write {}: {}; choose another place with -o", file_.string(),
                std::strerror(errno));
  }
  int error = 0;
  try {
    error = write_to(&file, writer);
  } catch (...) {  // a writer that streams may find its input damaged half way
    remove_unfinished(file_);
    throw;
  }
  // A network file system may report a full disk only now.
  if (!file.close() && error == 0) error = errno;
  if (error == 0) return;
  remove_unfinished(file_);
  throw Error("cannot write {}: {}; make room, or choose another place with -o", file_.string(),
              std::strerror(error));
}

}  // namespace nestprof::cli
