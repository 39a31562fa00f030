#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace nestprof::test {

struct HostSymbol {
  void* address;
  std::size_t size;
};

// From the symbol tables of the loaded modules, local symbols included.
std::optional<HostSymbol> find_host_symbol(const std::string& name);

}  // namespace nestprof::test
