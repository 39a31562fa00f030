#include "collector/account_sums.h"

#include <array>

#include "inject/accounts/openmp.h"

namespace nestprof::collector {
namespace {

using wire::OmpConstruct;

constexpr std::size_t kCounter = sizeof(wire::Counter);
constexpr std::array kConstructSums = {offsetof(OmpConstruct, calls) / kCounter,
                                       offsetof(OmpConstruct, led_calls) / kCounter,
                                       offsetof(OmpConstruct, nanoseconds) / kCounter,
                                       offsetof(OmpConstruct, wait_nanoseconds) / kCounter,
                                       offsetof(OmpConstruct, led_nanoseconds) / kCounter,
                                       offsetof(OmpConstruct, overhead_nanoseconds) / kCounter};

}  // namespace

std::span<const std::size_t> pausable_counters(wire::AccountKind kind) {
  if (kind == OmpConstruct::kKind) return kConstructSums;
  return {};
}

}  // namespace nestprof::collector
