#pragma once

#include <filesystem>
#include <memory>

#include "aggregate/binary/elf/elf_file.h"

namespace nestprof::binary {

struct DebugFile {
  std::unique_ptr<ElfFile> file;  // null if none was found
  std::filesystem::path stale;    // a file of the right name that is from another build
};

// Looks where debuggers do, by build id and by debuglink, on this machine only.
// `installed` is where the binary lay when it ran.
DebugFile find_debug_file(const ElfFile& binary, const std::filesystem::path& installed,
                          const std::filesystem::path& debug_root = "/usr/lib/debug");

}  // namespace nestprof::binary
