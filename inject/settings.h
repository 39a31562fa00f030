#pragma once

#include <climits>

#include <array>
#include <cstdint>

namespace nestprof::wire {

// Slurm passes on variables whose names start with SLURM_, whatever --export says.
inline constexpr const char* kSettingsVariable = "SLURM_NESTPROF";

enum class EngineChoice { kAuto, kPerf, kTimer };

// What `nestprof run` tells every process of the job.
struct Settings {
  int rate = 0;
  EngineChoice engine = EngineChoice::kAuto;
  int stack_bytes = 0;  // a multiple of 8
  int commit_milliseconds = 0;
  std::array<char, PATH_MAX> run_folder{};  // absolute; its last name is the run's key
  std::int64_t delay_milliseconds = 0;
  std::int64_t duration_milliseconds = 0;  // 0: to the end
  std::int64_t trace_limit = 0;            // events for each host and step; 0 without --trace

  std::int64_t period_nanoseconds() const { return 1'000'000'000 / rate; }
};

using SettingsText = std::array<char, PATH_MAX + 128>;

SettingsText format_settings(const Settings& settings);

// False if `text` is null or malformed.
bool parse_settings(const char* text, Settings& settings);

// "JOB.STEP" inside a step that srun started, and empty elsewhere, as in a batch script.
std::array<char, 48> slurm_step();

}  // namespace nestprof::wire
