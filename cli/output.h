#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "aggregate/table.h"
#include "report/render.h"

namespace nestprof::cli {

// The flags of every command that prints tables.
struct OutputOptions {
  std::filesystem::path file;  // empty or "-" for standard output
  std::optional<report::Format> format;
  std::optional<double> min_coverage;
  bool allows_junit = false;
};

// Where a document goes, and in which format.
class Output {
 public:
  // Throws Error, before any long work, if the format is unclear or an input would be overwritten.
  Output(const OutputOptions& options, const std::vector<std::filesystem::path>& inputs);

  report::Format format() const { return format_; }
  bool is_for_programs() const;

  // Throws Error if the document cannot be written whole, and leaves no part of a file behind.
  // A reader of standard output that has seen enough, as `head` does, is no error.
  void write(const Document& document) const;

 private:
  void write_file(const Document& document) const;
  void write_standard_output(const Document& document) const;

  std::filesystem::path file_;
  report::Format format_;
  double min_coverage_;
};

}  // namespace nestprof::cli
