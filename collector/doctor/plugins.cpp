#include <dlfcn.h>
#include <fmt/core.h>

#include "collector/doctor/checks.h"
#include "collector/launch/counter_check.h"
#include "db/error.h"
#include "inject/cuda/probe.h"

namespace nestprof::collector::doctor {

Check check_cupti(const std::filesystem::path& library_folder) {
  const bool has_driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL) != nullptr;
  const Status without = has_driver ? Status::kLimited : Status::kAbsent;
  void* plugin = dlopen((library_folder / "libnestprof-cuda.so").c_str(), RTLD_LAZY | RTLD_LOCAL);
  const auto probe =
      reinterpret_cast<cuda::Probe>(plugin ? dlsym(plugin, cuda::kProbeSymbol) : nullptr);
  if (probe == nullptr) {
    return {"cupti", without,
            "This nestprof has no CUDA plug-in, so kernels and copies are not recorded.",
            "For NVIDIA GPUs, build it where CMake finds the CUDA toolkit."};
  }
  const char* text = "";
  if (!probe(&text)) {
    const std::string_view message = text;
    const std::size_t remedy = message.rfind(" Set ");
    return {"cupti", without, std::string(message.substr(0, remedy)),
            std::string(message.substr(remedy + 1))};
  }
  if (has_driver) return {"cupti", Status::kOk, fmt::format("{} and NVIDIA's driver load.", text)};
  return {"cupti", Status::kAbsent,
          fmt::format("{} loads, but there is no NVIDIA driver here.", text),
          "To check a GPU node, run: srun --gpus 1 nestprof doctor"};
}

Check check_papi(const std::filesystem::path& library_folder, const std::string& events) {
  try {
    const CounterCheck counters =
        check_counters(events.empty() ? "ipc" : events, library_folder, false);
    return {"papi", Status::kOk, fmt::format("PAPI counts {}.", counters.events)};
  } catch (const Error& error) {
    return {"papi", events.empty() ? Status::kAbsent : Status::kFailed, error.what(),
            "Only --counters needs PAPI. Hardware events also need perf, and a PMU, which virtual "
            "machines often lack."};
  }
}

}  // namespace nestprof::collector::doctor
