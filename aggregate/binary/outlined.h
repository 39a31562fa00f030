#pragma once

#include "aggregate/binary/code_map.h"
#include "aggregate/binary/dwarf/debug_info.h"

namespace nestprof::binary {

// Finds the user's function from which an OpenMP body was outlined.
class OutlinedBodies {
 public:
  struct Parent {
    std::string symbol;
    std::string name;              // only where the debug information had to tell
    const Piece* owner = nullptr;  // the function, or its first body if it has no code of its own
  };

  OutlinedBodies(const ElfFile& elf, CodeMap& map, DebugInfo& debug);

  // Null if the piece is no outlined body, or if nothing tells where it is from.
  std::optional<Parent> parent_of(const Piece& body);

 private:
  struct Reference {
    const Piece* from = nullptr;
    Address address;
  };

  Parent identify(const Piece& body, int depth);
  const Reference* reference_to(const Piece& body);
  void scan(const Piece& piece);

  const ElfFile& elf_;
  CodeMap& map_;
  DebugInfo& debug_;
  std::vector<bool> scanned_;
  std::unordered_map<Address, Reference> references_;          // to outlined bodies
  std::unordered_map<int, std::vector<const Piece*>> bodies_;  // by object file
};

}  // namespace nestprof::binary
