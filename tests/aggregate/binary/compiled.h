#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "aggregate/binary/binary.h"
#include "tests/support/scratch.h"

namespace nestprof::test {

// A folder that starts with a copy of the test programs.
class Workshop : public Scratch {
 public:
  Workshop();

  std::string run(std::string_view script) const;
  binary::Binary open(std::string_view name) const { return {*this / name, {}}; }

  // Makes a shared library, so that what the source calls need not exist, and opens it.
  binary::Binary build(const std::string& command) const;
};

// Throws if there is none.
const binary::Function& function_with_symbol(binary::Binary& binary, std::string_view symbol);

std::vector<binary::Loop> all_loops(binary::Binary& binary);

// For the name of a test: letters and digits, with an underscore for each run of anything else.
std::string test_name(std::string_view text);

}  // namespace nestprof::test
