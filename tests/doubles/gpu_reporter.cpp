// gpu_reporter UUID...: stands in for the CUDA plug-in. It can see these GPUs, and keeps the first
// busy during one of two host functions. It prints that time's start and end.
#include <dlfcn.h>

#include <cstdio>

#include "inject/services.h"
#include "tests/programs/work.h"

namespace {

std::int64_t now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

}  // namespace

[[gnu::noinline]] void not_yet_ported() { work_for(0.2); }
[[gnu::noinline]] void overlapped() { work_for(0.15); }

int main(int argc, char** argv) {
  using namespace nestprof::inject;
  const auto& services = *static_cast<const Services*>(dlsym(RTLD_DEFAULT, kServicesSymbol));
  for (int i = 1; i < argc; ++i) services.gpu_activity(argv[i], "Double", {});
  not_yet_ported();
  Interval busy{now()};
  overlapped();
  busy.end = now();
  services.gpu_activity(argv[1], "Double", {&busy, 1});
  std::printf("%ld %ld\n", busy.start, busy.end);
  return 0;
}
