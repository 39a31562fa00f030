#include "aggregate/binary/elf/debug_file.h"

#include <elfutils/libdwelf.h>

#include <boost/crc.hpp>

namespace nestprof::binary {
namespace {

namespace fs = std::filesystem;

bool same_build(const ElfFile& binary, const ElfFile& debug, std::uint32_t linked_crc) {
  if (!binary.build_id().empty()) return binary.build_id() == debug.build_id();
  boost::crc_32_type crc;
  crc.process_bytes(debug.image().data(), debug.image().size());
  return crc.checksum() == linked_crc;
}

}  // namespace

DebugFile find_debug_file(const ElfFile& binary, const fs::path& installed,
                          const fs::path& debug_root) {
  std::error_code ignored;
  std::vector<fs::path> candidates;
  if (const std::string& id = binary.build_id(); id.size() > 2) {
    candidates.push_back(debug_root / ".build-id" / id.substr(0, 2) / (id.substr(2) + ".debug"));
  }
  GElf_Word crc = 0;
  if (const char* link = dwelf_elf_gnu_debuglink(binary.handle(), &crc)) {
    for (const fs::path& place : {installed, binary.path()}) {
      const fs::path folder = fs::weakly_canonical(place, ignored).parent_path();
      candidates.insert(candidates.end(), {folder / link, folder / ".debug" / link,
                                           debug_root / folder.relative_path() / link});
    }
  }

  DebugFile result;
  for (const fs::path& candidate : candidates) {
    // A debug file may have the name of its binary.
    if (candidate == fs::weakly_canonical(installed, ignored)) continue;
    auto file = ElfFile::try_open(candidate);
    if (!file) continue;
    if (same_build(binary, *file, crc)) return {.file = std::move(file)};
    result.stale = candidate;
  }
  return result;
}

}  // namespace nestprof::binary
