#pragma once

#include <string>
#include <vector>

namespace nestprof::binary {

struct Token {
  // A word, one punctuation mark, or `#` followed by the text of an OpenMP or OpenACC directive.
  std::string text;
  int line = 0;
};

// Leaves out comments, literals and the preprocessor's lines. Where the branches of an `#if` each
// open a bracket, only the first is kept, so that brackets pair.
std::vector<Token> tokenize_c(const std::vector<std::string>& lines);

}  // namespace nestprof::binary
