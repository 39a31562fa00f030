// PAPI refuses to count anything on a CPU that is newer than its libpfm, though the kernel's own
// events work everywhere. It only insists on some core PMU being present, so on such a CPU we give
// that role to libpfm's `perf_raw`. Only the plug-in's private copy of PAPI sees this.

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "inject/next.h"

// The start of libpfm 4's pfm_pmu_info_t. PAPI's packages do not bring its header.
struct PmuInfo {
  const char* name;
  const char* description;
  std::size_t size;
  int pmu;
  int type;
  int events;
  int first_event;
  int max_encoding;
  int counters;
  int fixed_counters;
  unsigned is_present : 1;
};

NESTPROF_EXPORT int pfm_get_pmu_info(int pmu, PmuInfo* info);

namespace {

constexpr int kCorePmu = 1;
constexpr int kMostPmus = 4096;
constexpr int kFewestCounters = 4;

int real_pmu_info(int pmu, PmuInfo* info) {
  return nestprof::inject::next<pfm_get_pmu_info>("pfm_get_pmu_info")(pmu, info);
}

bool libpfm_knows_the_cpu() {
  for (int pmu = 0; pmu < kMostPmus; ++pmu) {
    PmuInfo info{};
    // PAPI passes over ix86arch, which every Intel CPU has.
    if (real_pmu_info(pmu, &info) == 0 && info.is_present != 0 && info.type == kCorePmu &&
        std::string_view(info.name) != "ix86arch") {
      return true;
    }
  }
  return false;
}

}  // namespace

int pfm_get_pmu_info(int pmu, PmuInfo* info) {
  const int result = real_pmu_info(pmu, info);
  if (result == 0 && std::string_view(info->name) == "perf_raw" && !libpfm_knows_the_cpu()) {
    info->type = kCorePmu;
    info->counters = std::max(info->counters, kFewestCounters);
  }
  return result;
}
