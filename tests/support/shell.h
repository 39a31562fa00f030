#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace nestprof::test {

struct Outcome {
  int status = 0;  // 128+N after signal N
  std::string out;
  std::string err;
};

// Runs a bash script in `folder`, with no input and with the built `nestprof` on the PATH.
Outcome shell(const std::filesystem::path& folder, std::string_view script);

// The same, for a script that must succeed: returns its output, or throws with its errors.
std::string must(const std::filesystem::path& folder, std::string_view script);

// Makes `word` one word of a script.
std::string quote(std::string_view word);

}  // namespace nestprof::test
