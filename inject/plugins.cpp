#include "inject/plugins.h"

#include <unistd.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>

namespace nestprof::inject {

void offer_cuda_plugin(std::string_view library_folder) {
  std::array<char, PATH_MAX> plugin{};
  std::snprintf(plugin.data(), plugin.size(), "%.*slibnestprof-cuda.so",
                static_cast<int>(library_folder.size()), library_folder.data());
  // A tool that the user has chosen keeps its place.
  if (std::getenv("CUDA_INJECTION64_PATH") != nullptr || access(plugin.data(), R_OK) != 0) return;
  setenv("CUDA_INJECTION64_PATH", plugin.data(), 0);
  setenv("NVTX_INJECTION64_PATH", plugin.data(), 0);
}

}  // namespace nestprof::inject
