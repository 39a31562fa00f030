#include "collector/file_system.h"

#include <sys/vfs.h>

#include <cstdint>

namespace nestprof::collector {

std::string_view shared_file_system(const std::filesystem::path& path) {
  struct Type {
    std::uint32_t magic;
    std::string_view name;
  };
  constexpr Type kShared[] = {{0x6969, "NFS"},        {0x0BD00BD0, "Lustre"}, {0x47504653, "GPFS"},
                              {0x19830326, "BeeGFS"}, {0x00C36400, "CephFS"}, {0xAAD7AAEA, "PanFS"},
                              {0x18031977, "WekaFS"}, {0xFE534D42, "SMB"},    {0xFF534D42, "SMB"}};
  struct statfs status {};
  if (statfs(path.c_str(), &status) != 0) return {};
  for (const auto& [magic, name] : kShared) {
    if (static_cast<std::uint32_t>(status.f_type) == magic) return name;
  }
  return {};
}

}  // namespace nestprof::collector
