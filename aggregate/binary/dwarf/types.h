#pragma once

#include <elfutils/libdw.h>

#include "aggregate/binary/variables.h"

// Entries for variables, and the layout of their types.
namespace nestprof::binary {

std::vector<Dwarf_Die> children_of(Dwarf_Die parent);
std::string_view entry_name(Dwarf_Die die);  // empty if it has none
bool is_variable(Dwarf_Die die);

// Without typedefs and qualifiers.
std::optional<Dwarf_Die> type_of(Dwarf_Die die);

bool is_pointer(Dwarf_Die type);  // or a reference
bool is_struct(Dwarf_Die type);

// Empty where it is not fixed, as for an array with a descriptor.
std::optional<std::uint64_t> size_of(Dwarf_Die type);

// The components, each after a `separator`, that lead to those bytes in an object of that type:
// "" for the object itself. Empty if the bytes are not known to be in it.
std::optional<std::string> components_at(Dwarf_Die type, std::uint64_t offset,
                                         std::optional<std::uint64_t> size, char separator);

// See Variables::member_extent.
std::optional<MemberExtent> extent_of(Dwarf_Die type, std::span<const std::string> components);

}  // namespace nestprof::binary
