#pragma once

#include <filesystem>
#include <string_view>

namespace nestprof::collector {

// Such as "Lustre", if the file lies on one of the file systems that nodes share; otherwise empty.
std::string_view shared_file_system(const std::filesystem::path& path);

}  // namespace nestprof::collector
