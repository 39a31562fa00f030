#include "inject/settings.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace nestprof::wire {
namespace {

// Slurm numbers its batch, extern and interactive steps from here up.
constexpr unsigned long kFirstSpecialStep = 0xfffffff0;

}  // namespace

SettingsText format_settings(const Settings& settings) {
  SettingsText text{};
  std::snprintf(text.data(), text.size(), "%d:%d:%d:%d:%ld:%ld:%ld:%s", settings.rate,
                static_cast<int>(settings.engine), settings.stack_bytes,
                settings.commit_milliseconds, settings.delay_milliseconds,
                settings.duration_milliseconds, settings.trace_limit, settings.run_folder.data());
  return text;
}

bool parse_settings(const char* text, Settings& settings) {
  int engine = 0;
  int folder_at = 0;
  if (text == nullptr ||
      std::sscanf(text, "%d:%d:%d:%d:%ld:%ld:%ld:%n", &settings.rate, &engine,
                  &settings.stack_bytes, &settings.commit_milliseconds,
                  &settings.delay_milliseconds, &settings.duration_milliseconds,
                  &settings.trace_limit, &folder_at) != 7 ||
      folder_at == 0 || std::strlen(text + folder_at) >= settings.run_folder.size()) {
    return false;
  }
  settings.engine = static_cast<EngineChoice>(engine);
  std::snprintf(settings.run_folder.data(), settings.run_folder.size(), "%s", text + folder_at);
  return settings.rate > 0 && settings.stack_bytes >= 0 && settings.stack_bytes % 8 == 0 &&
         settings.commit_milliseconds > 0 && settings.run_folder[0] == '/';
}

std::array<char, 48> slurm_step() {
  std::array<char, 48> name{};
  const char* job = std::getenv("SLURM_JOB_ID");
  const char* step = std::getenv("SLURM_STEP_ID");
  if (job != nullptr && step != nullptr && std::strtoul(step, nullptr, 10) < kFirstSpecialStep) {
    std::snprintf(name.data(), name.size(), "%lu.%lu", std::strtoul(job, nullptr, 10),
                  std::strtoul(step, nullptr, 10));
  }
  return name;
}

}  // namespace nestprof::wire
