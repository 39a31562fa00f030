#include "tests/aggregate/binary/compiled.h"

#include "db/error.h"
#include "tests/support/shell.h"

namespace nestprof::test {

Workshop::Workshop() {
  std::filesystem::copy(NESTPROF_SOURCE_DIR "/tests/aggregate/binary/programs", path());
}

std::string Workshop::run(std::string_view script) const { return must(path(), script); }

binary::Binary Workshop::build(const std::string& command) const {
  run(command + " -shared -fPIC -o built");
  return open("built");
}

const binary::Function& function_with_symbol(binary::Binary& binary, std::string_view symbol) {
  for (const auto* function : binary.functions()) {
    if (function->symbol == symbol) return *function;
  }
  throw Error("no function has the symbol {}", symbol);
}

std::vector<binary::Loop> all_loops(binary::Binary& binary) {
  std::vector<binary::Loop> loops;
  for (const auto* function : binary.functions()) {
    loops.insert(loops.end(), binary.loops(*function).begin(), binary.loops(*function).end());
  }
  return loops;
}

std::string test_name(std::string_view text) {
  std::string name;
  for (const char c : text) {
    if (std::isalnum(c) != 0) {
      name += c;
    } else if (!name.ends_with('_')) {
      name += '_';
    }
  }
  return name;
}

}  // namespace nestprof::test
