// nestprof-collector SETTINGS STEP, started by inject/spawn.cpp with all signals blocked.

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>

#include <cstdio>
#include <cstring>

#include "collector/procfs.h"
#include "collector/server.h"
#include "inject/wire.h"

namespace {

// Lets go of what came from the rank that started us: its files, its folder, its core, its limits.
void detach() {
  for (const int descriptor : nestprof::collector::procfs::own_descriptors()) {
    if (descriptor != nestprof::wire::kListenerFd) close(descriptor);
  }
  for (int stream = 0; stream < nestprof::wire::kListenerFd; ++stream) open("/dev/null", O_RDWR);
  std::ignore = chdir("/");

  cpu_set_t every_cpu;
  std::memset(&every_cpu, 0xff, sizeof every_cpu);
  sched_setaffinity(0, sizeof every_cpu, &every_cpu);

  for (const auto resource : {RLIMIT_NOFILE, RLIMIT_MEMLOCK}) {
    rlimit limit{};
    getrlimit(resource, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(resource, &limit);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  nestprof::wire::Settings settings;
  if (argc != 3 || !nestprof::wire::parse_settings(argv[1], settings)) {
    std::fputs("nestprof-collector is started by `nestprof run`, not by hand.\n", stderr);
    return 2;
  }
  detach();
  nestprof::collector::serve(nestprof::Descriptor(nestprof::wire::kListenerFd), settings, argv[2]);
  return 0;
} catch (const std::exception&) {
  return 1;  // without a core file; the part's missing end record tells the report
}
