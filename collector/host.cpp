#include "collector/host.h"

#include <fmt/core.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "collector/procfs.h"

namespace nestprof::collector {
namespace {

// The kernel builds the file as it is read, and on a large node that takes a while.
std::string first_cpu() {
  std::ifstream file("/proc/cpuinfo");
  std::string text;
  for (std::string line; std::getline(file, line) && !line.empty();) text += line + '\n';
  return text;
}

std::string perf_cause(int perf_errno) {
  if (perf_errno == ENOMEM) {
    return "there was not enough lockable memory or descriptors for their perf rings. Raise "
           "`ulimit -l` or `ulimit -Hn`, or pass a smaller --stack-bytes";
  }
  if (perf_errno == EACCES || perf_errno == EPERM) {
    return "perf_event_open is denied. Ask for kernel.perf_event_paranoid=2 or lower, and in a "
           "container for a seccomp profile that allows the call";
  }
  return fmt::format("perf_event_open failed ({}). Check `ulimit -n` and that the kernel has perf",
                     std::strerror(perf_errno));
}

}  // namespace

db::part::Node describe_host() {
  utsname system{};
  uname(&system);
  db::part::Node node{.host = system.nodename,
                      .architecture = system.machine,
                      .kernel = system.release,
                      .cpu_count = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN))};
  const std::string cpu = first_cpu();
  if (node.architecture == "aarch64") {
    node.cpu_model =
        fmt::format("Arm implementer {} part {}", procfs::field(cpu, "CPU implementer"),
                    procfs::field(cpu, "CPU part"));
    node.cpu_flags = procfs::field(cpu, "Features");
  } else {
    node.cpu_model = procfs::field(cpu, "model name");
    node.cpu_flags = procfs::field(cpu, "flags");
  }
  return node;
}

db::part::Notice perf_notice(int perf_errno, bool has_timer) {
  if (has_timer) {
    return {"timer-engine",
            fmt::format("Threads were sampled by the CPU-time timer, which charges kernel time to "
                        "the system call, because {}.",
                        perf_cause(perf_errno))};
  }
  if (perf_errno == 0) {
    return {"no-engine",
            "Threads were not sampled, because the timer could not start: the program handles "
            "SIGURG, or `ulimit -f`, `-i` or `-n` is too low. Try --engine auto."};
  }
  return {"no-engine",
          fmt::format("Threads were not sampled, because {}.", perf_cause(perf_errno))};
}

}  // namespace nestprof::collector
