#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <vector>

namespace nestprof::cli {

// Where a command's result goes: the file of -o, or standard output.
class Destination {
 public:
  using Writer = std::function<void(std::ostream&)>;

  // `file` is empty or "-" for standard output. Throws Error if it is one of the inputs.
  Destination(const std::filesystem::path& file, const std::vector<std::filesystem::path>& inputs);

  // Empty for standard output.
  const std::filesystem::path& file() const { return file_; }

  // Throws Error if the result cannot be written whole, and leaves no part of a file behind.
  // A reader of standard output that has seen enough, as `head` does, is no error.
  void write(const Writer& writer) const;

 private:
  void write_file(const Writer& writer) const;

  std::filesystem::path file_;
};

}  // namespace nestprof::cli
