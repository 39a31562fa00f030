#pragma once

#include <unordered_map>

#include "aggregate/binary/code_map.h"
#include "aggregate/binary/flow/instruction.h"

namespace nestprof::binary {

class Unit;

// Knows where calls go, and whether they come back. A call wrongly taken to return runs into
// whatever code follows it, and makes loops that do not exist.
class Callees {
 public:
  Callees(const ElfFile& elf, CodeMap& map) : elf_(elf), map_(map) {}

  // The symbol that the call or jump `code[index]` goes to, or empty.
  std::string_view symbol(const std::vector<Instruction>& code, std::size_t index) const;

  // `unit` holds the caller's declarations, and may be null.
  bool returns(const std::vector<Instruction>& code, std::size_t index, const Unit* unit);

 private:
  bool call_returns(const std::vector<Instruction>& code, std::size_t index, int depth);
  bool has_way_out(const Piece& hot, int depth);

  const ElfFile& elf_;
  CodeMap& map_;
  std::unordered_map<const Piece*, bool> returns_;
};

}  // namespace nestprof::binary
