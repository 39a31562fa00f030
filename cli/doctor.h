#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "report/render.h"

namespace nestprof::cli {

struct DoctorOptions {
  std::filesystem::path output = "nestprof.db";  // where a profile would go
  std::string counters;
  std::optional<report::Format> format;
};

int doctor_command(const DoctorOptions& options);

}  // namespace nestprof::cli
