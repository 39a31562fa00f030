#pragma once

#include <gelf.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "aggregate/binary/binary.h"
#include "aggregate/binary/elf/byte_reader.h"
#include "db/descriptor.h"

namespace nestprof::binary {

enum class Machine { x86_64, aarch64 };

struct Section {
  std::string_view name;
  Elf_Scn* handle = nullptr;
  GElf_Shdr header{};

  AddressRange range() const { return {{header.sh_addr}, {header.sh_addr + header.sh_size}}; }
  Bytes bytes() const;
};

struct Symbol {
  std::string_view name;  // without its version
  Address address;
  std::uint64_t size = 0;
  bool defined = false;
  int object = 0;  // for a local symbol, tells apart the object files; 0 for a global one
};

// What the dynamic linker writes into a pointer: a named symbol, or an address in this file.
struct Relocation {
  std::string_view symbol;
  Address target;
};

// An executable or shared library. Every view that it hands out lives as long as it does.
class ElfFile {
 public:
  explicit ElfFile(std::filesystem::path path);  // throws Error

  // Null where the constructor would throw.
  static std::unique_ptr<ElfFile> try_open(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  Elf* handle() const { return elf_.get(); }
  Machine machine() const { return machine_; }
  const std::string& build_id() const { return build_id_; }
  Bytes image() const;

  const std::vector<Section>& sections() const { return sections_; }
  const Section* section(std::string_view name) const;
  const Section* code_section_at(Address address) const;

  // From `address` to the end of its section; empty if the file has nothing there.
  Bytes bytes_from(Address address) const;

  // From the table of that type, SHT_SYMTAB or SHT_DYNSYM.
  std::vector<Symbol> function_symbols(unsigned table_type) const;
  std::string_view object_symbol_at(Address address) const;  // empty if it is in none
  const Relocation* relocation_at(Address pointer) const;

 private:
  void check_header();
  void read_sections();
  void read_relocations(const Section& table) const;
  std::string_view symbol_name(const Section& table, const GElf_Sym& symbol) const;

  std::filesystem::path path_;
  Descriptor descriptor_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
  Machine machine_ = Machine::x86_64;
  std::string build_id_;
  std::vector<Section> sections_;
  mutable std::optional<std::unordered_map<Address, Relocation>> relocations_;
};

}  // namespace nestprof::binary
