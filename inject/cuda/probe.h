#pragma once

namespace nestprof::cuda {

// For `nestprof doctor`: whether the plug-in can load CUPTI. `text` gets its path, or else the
// cause and the remedy.
using Probe = bool (*)(const char** text);
inline constexpr const char* kProbeSymbol = "nestprof_probe_cupti";

}  // namespace nestprof::cuda
