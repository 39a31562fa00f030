#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nestprof::binary {

// All text here is a statement as FortranLine has it.

// The parts of `text` between the separators that are outside parentheses.
std::vector<std::string_view> split_outside_parentheses(std::string_view text, char separator);

// Tells array statements from scalar ones, by their form and the declarations seen so far.
class FortranArrays {
 public:
  // Returns false if the statement declares nothing.
  bool declare(std::string_view text);

  // Null if the statement implies no loop. Otherwise how many, or 0 if that is unknown.
  // `counters` are the variables of the DO loops around it.
  std::optional<int> implied_loops(std::string_view text,
                                   const std::vector<std::string>& counters) const;

 private:
  std::optional<int> rank_of(std::string_view name) const;
  bool uses_array(std::string_view text) const;

  std::map<std::string, int, std::less<>> ranks_;  // 0 for a scalar; the latest declaration wins
};

}  // namespace nestprof::binary
