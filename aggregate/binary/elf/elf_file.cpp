#include "aggregate/binary/elf/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>

#include <cerrno>
#include <cstring>

#include "db/error.h"

namespace nestprof::binary {
namespace {

std::string read_build_id(Elf* elf) {
  const void* bytes = nullptr;
  const ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
  std::string hex;
  for (ssize_t i = 0; i < size; ++i) {
    hex += fmt::format("{:02x}", static_cast<const std::uint8_t*>(bytes)[i]);
  }
  return hex;
}

}  // namespace

Bytes Section::bytes() const {
  const Elf_Data* data = elf_getdata(handle, nullptr);
  if (data == nullptr || data->d_buf == nullptr) return {};
  return {static_cast<const std::uint8_t*>(data->d_buf), data->d_size};
}

ElfFile::ElfFile(std::filesystem::path path)
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (!descriptor_) {
    throw Error("cannot read {}: {}. Check the path and its permissions.", path_.string(),
                std::strerror(errno));
  }
  elf_version(EV_CURRENT);
  elf_.reset(elf_begin(descriptor_.get(), ELF_C_READ_MMAP, nullptr));
  check_header();
  read_sections();
  build_id_ = read_build_id(handle());
}

std::unique_ptr<ElfFile> ElfFile::try_open(const std::filesystem::path& path) {
  try {
    return std::make_unique<ElfFile>(path);
  } catch (const Error&) {
    return nullptr;
  }
}

void ElfFile::check_header() {
  GElf_Ehdr header;
  if (gelf_getehdr(handle(), &header) == nullptr) {
    throw Error("{} is not an ELF file. Give a compiled program or a shared library.",
                path_.string());
  }
  if ((header.e_machine != EM_X86_64 && header.e_machine != EM_AARCH64) ||
      header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB) {
    const char* machine = dwelf_elf_e_machine_string(header.e_machine);
    throw Error(
        "{} is for another architecture ({}). Give a 64-bit little-endian binary for x86-64 or "
        "AArch64.",
        path_.string(), machine != nullptr ? machine : "unknown");
  }
  if (header.e_type != ET_EXEC && header.e_type != ET_DYN) {
    throw Error("{} is an object or core file. Give the linked program or shared library.",
                path_.string());
  }
  machine_ = header.e_machine == EM_X86_64 ? Machine::x86_64 : Machine::aarch64;
}

void ElfFile::read_sections() {
  std::size_t names = 0;
  elf_getshdrstrndx(handle(), &names);
  for (Elf_Scn* next = nullptr; (next = elf_nextscn(handle(), next)) != nullptr;) {
    Section found{.handle = next};
    if (gelf_getshdr(next, &found.header) == nullptr) continue;
    if (const char* name = elf_strptr(handle(), names, found.header.sh_name)) found.name = name;
    sections_.push_back(found);
  }
  if (sections_.empty()) {
    throw Error("{} has no section table, so it is cut short or damaged. Copy or build it again.",
                path_.string());
  }
}

Bytes ElfFile::image() const {
  std::size_t size = 0;
  const char* bytes = elf_rawfile(handle(), &size);
  return {reinterpret_cast<const std::uint8_t*>(bytes), bytes != nullptr ? size : 0};
}

const Section* ElfFile::section(std::string_view name) const {
  for (const Section& candidate : sections_) {
    if (candidate.name == name && candidate.header.sh_type != SHT_NOBITS) return &candidate;
  }
  return nullptr;
}

const Section* ElfFile::code_section_at(Address address) const {
  for (const Section& candidate : sections_) {
    if ((candidate.header.sh_flags & SHF_EXECINSTR) != 0 && candidate.range().contains(address)) {
      return &candidate;
    }
  }
  return nullptr;
}

Bytes ElfFile::bytes_from(Address address) const {
  for (const Section& candidate : sections_) {
    if ((candidate.header.sh_flags & SHF_ALLOC) == 0 || !candidate.range().contains(address)) {
      continue;
    }
    const Bytes bytes = candidate.bytes();
    const std::uint64_t offset = address - candidate.range().begin;
    if (offset < bytes.size()) return bytes.subspan(offset);
  }
  return {};
}

std::string_view ElfFile::symbol_name(const Section& table, const GElf_Sym& symbol) const {
  const char* text = elf_strptr(handle(), table.header.sh_link, symbol.st_name);
  const std::string_view name = text != nullptr ? text : "";
  return name.substr(0, name.find('@'));
}

std::vector<Symbol> ElfFile::function_symbols(unsigned table_type) const {
  std::vector<Symbol> symbols;
  for (const Section& table : sections_) {
    if (table.header.sh_type != table_type) continue;
    Elf_Data* data = elf_getdata(table.handle, nullptr);
    int object = 1;
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
      const int type = GELF_ST_TYPE(symbol.st_info);
      if (type == STT_FILE) ++object;
      if (type != STT_FUNC && type != STT_GNU_IFUNC) continue;
      symbols.push_back({.name = symbol_name(table, symbol),
                         .address = {symbol.st_value},
                         .size = symbol.st_size,
                         .defined = symbol.st_shndx != SHN_UNDEF,
                         .object = GELF_ST_BIND(symbol.st_info) == STB_LOCAL ? object : 0});
    }
  }
  return symbols;
}

std::string_view ElfFile::object_symbol_at(Address address) const {
  for (const Section& table : sections_) {
    if (table.header.sh_type != SHT_SYMTAB && table.header.sh_type != SHT_DYNSYM) continue;
    Elf_Data* data = elf_getdata(table.handle, nullptr);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
      if (GELF_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_shndx != SHN_UNDEF &&
          address.value - symbol.st_value < symbol.st_size) {
        return symbol_name(table, symbol);
      }
    }
  }
  return {};
}

void ElfFile::read_relocations(const Section& table) const {
  const std::size_t link = table.header.sh_link;  // counts the null section, which we leave out
  const Section* symbols = link >= 1 && link <= sections_.size() ? &sections_[link - 1] : nullptr;
  Elf_Data* symbol_data = symbols != nullptr ? elf_getdata(symbols->handle, nullptr) : nullptr;
  Elf_Data* data = elf_getdata(table.handle, nullptr);
  GElf_Rela entry;
  for (int i = 0; relocations_ && gelf_getrela(data, i, &entry) != nullptr; ++i) {
    Relocation relocation{.target = {static_cast<std::uint64_t>(entry.r_addend)}};
    GElf_Sym symbol;
    if (gelf_getsym(symbol_data, static_cast<int>(GELF_R_SYM(entry.r_info)), &symbol) != nullptr) {
      relocation.symbol = symbol_name(*symbols, symbol);
      relocation.target.value += symbol.st_value;
    }
    relocations_->emplace(Address{entry.r_offset}, relocation);
  }
}

const Relocation* ElfFile::relocation_at(Address pointer) const {
  if (!relocations_) {
    relocations_.emplace();
    for (const Section& table : sections_) {
      if (table.header.sh_type == SHT_RELA && (table.header.sh_flags & SHF_ALLOC) != 0) {
        read_relocations(table);
      }
    }
  }
  const auto found = relocations_->find(pointer);
  return found != relocations_->end() ? &found->second : nullptr;
}

}  // namespace nestprof::binary
