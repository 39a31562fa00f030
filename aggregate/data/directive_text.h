#pragma once

#include <optional>
#include <span>
#include <string>

namespace nestprof::aggregate::data {

// An OpenACC or OpenMP directive, with its continuation lines joined and without comments.
struct DirectiveText {
  std::string text;  // after `acc` or `omp`
  int first_line = 0;
  bool is_whole = true;  // false if the preprocessor may have left some of it out
};

// The directive that `line`, counted from 1, is a part of.
std::optional<DirectiveText> directive_text_at(std::span<const std::string> lines, int line,
                                               bool fortran);

}  // namespace nestprof::aggregate::data
