#pragma once

#include <elfutils/libdw.h>

#include <map>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "db/types.h"

namespace nestprof::binary {

// The variables that a function can use without declaring them: those of files, namespaces and
// modules, and in Fortran those of its host. A unit does not repeat the modules that it uses.
class Globals {
 public:
  explicit Globals(Dwarf* dwarf);  // may be null

  std::vector<Dwarf_Die> named(std::string_view name) const;

  // The last that starts at or before `address`, or null.
  const std::pair<const Address, Dwarf_Die>* before(Address address) const;

 private:
  void read(Dwarf_Die parent, bool fortran, int depth);

  std::unordered_multimap<std::string_view, Dwarf_Die> by_name_;
  std::map<Address, Dwarf_Die> by_address_;
};

}  // namespace nestprof::binary
