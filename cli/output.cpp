#include "cli/output.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <iostream>

#include "cli/terminal.h"
#include "cli/values.h"
#include "db/error.h"

namespace nestprof::cli {
namespace {

namespace fs = std::filesystem;
using report::Format;

constexpr double kTextMinCoverage = 0.1;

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
int render_to(std::streambuf* buffer, const Document& document, Format format,
              const report::Options& options) {
  std::ostream out(buffer);
  out.exceptions(std::ios::badbit);
  try {
    report::render(out, document, format, options);
    out.flush();
  } catch (const std::ios::failure&) {
    return errno;
  }
  return 0;
}

}  // namespace

Output::Output(const OutputOptions& options, const std::vector<fs::path>& inputs)
    : file_(checked_file(options.file, inputs)),
      format_(options.format ? *options.format : format_of(file_)),
      min_coverage_(
          options.min_coverage.value_or(format_ == Format::kText ? kTextMinCoverage : 0)) {
  if (format_ == Format::kJunit && !options.allows_junit) {
    throw Error("only compare writes JUnit; add --format with text, md, html, csv or json");
  }
}

bool Output::is_for_programs() const { return format_ == Format::kCsv || format_ == Format::kJson; }

void Output::write(const Document& document) const {
  // A closed pipe and a file size limit become failed writes.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  if (file_.empty()) {
    write_standard_output(document);
  } else {
    write_file(document);
  }
  if (is_for_programs()) {
    for (const std::string& notice : document.notices) tell(notice);
  }
}

void Output::write_file(const Document& document) const {
  std::filebuf file;
  if (!file.open(file_, std::ios::out)) {
    throw Error("cannot write {}: {}; choose another place with -o", file_.string(),
                std::strerror(errno));
  }
  int error = render_to(&file, document, format_, {.min_coverage = min_coverage_});
  // A network file system may report a full disk only now.
  if (!file.close() && error == 0) error = errno;
  if (error == 0) return;
  std::error_code ignored;
  if (fs::is_regular_file(fs::symlink_status(file_, ignored))) fs::remove(file_, ignored);
  throw Error("cannot write {}: {}; make room, or choose another place with -o", file_.string(),
              std::strerror(error));
}

void Output::write_standard_output(const Document& document) const {
  // A table by itself in a pipe is for grep and less, which want whole names.
  std::optional<std::size_t> width = terminal_width(STDOUT_FILENO);
  if (!width && !document.title.empty()) width = kDefaultWidth;
  const int error = render_to(std::cout.rdbuf(), document, format_,
                              {.min_coverage = min_coverage_, .width = width});
  if (error != 0 && error != EPIPE) {
    throw Error("cannot write to standard output: {}; write to a file with -o",
                std::strerror(error));
  }
}

}  // namespace nestprof::cli
