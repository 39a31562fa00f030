#include "inject/counters/descriptors.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdarg>

#include "inject/next.h"

namespace nestprof::inject::counters {
namespace {

Descriptors* recording = nullptr;
bool substituting = false;

// Half of the descriptors stay the program's, however many threads it starts.
bool leaves_enough(long number) {
  rlimit limit{};
  return getrlimit(RLIMIT_NOFILE, &limit) != 0 || static_cast<rlim_t>(number) < limit.rlim_cur / 2;
}

long adopt(long number) {
  if (number < 0 || recording == nullptr) return number;
  if (leaves_enough(number) && recording->add(static_cast<int>(number))) return number;
  close(static_cast<int>(number));
  errno = EMFILE;
  return -1;
}

using Arguments = std::array<long, 6>;

long real_syscall(long number, const Arguments& with) {
  return next<syscall>("syscall")(number, with[0], with[1], with[2], with[3], with[4], with[5]);
}

long open_event(Arguments arguments) {
  if (substituting) {
    auto* event = std::bit_cast<perf_event_attr*>(arguments[0]);
    event->type = PERF_TYPE_SOFTWARE;
    event->config = PERF_COUNT_SW_TASK_CLOCK;
  }
  arguments[4] |= PERF_FLAG_FD_CLOEXEC;
  return adopt(real_syscall(SYS_perf_event_open, arguments));
}

}  // namespace

void substitute_clock(bool on) { substituting = on; }

void Descriptors::record_into(Descriptors* target) { recording = target; }

bool Descriptors::Entry::intact() const {
  std::uint64_t found = 0;
  return ioctl(number, PERF_EVENT_IOC_ID, &found) == 0 && found == id;
}

bool Descriptors::add(int number) {
  forget_closed();
  Entry entry{number, 0};
  if (size_ == entries_.size() || ioctl(number, PERF_EVENT_IOC_ID, &entry.id) != 0) return false;
  entries_[size_++] = entry;
  return true;
}

void Descriptors::forget_closed() {
  const auto closed = [](const Entry& entry) { return !entry.intact(); };
  size_ = std::remove_if(entries_.begin(), entries_.begin() + size_, closed) - entries_.begin();
}

bool Descriptors::intact() const {
  return std::all_of(entries_.begin(), entries_.begin() + size_,
                     [](const Entry& entry) { return entry.intact(); });
}

void Descriptors::close_intact() {
  forget_closed();
  while (size_ > 0) close(entries_[--size_].number);
}

}  // namespace nestprof::inject::counters

// PAPI does not say which descriptors it opens, and lets them outlive exec. Only the plug-in's
// private copy of PAPI calls this.
NESTPROF_EXPORT long syscall(long number, ...) noexcept {
  nestprof::inject::counters::Arguments arguments{};
  va_list list;
  va_start(list, number);
  for (long& argument : arguments) argument = va_arg(list, long);
  va_end(list);
  if (number == SYS_perf_event_open) return nestprof::inject::counters::open_event(arguments);
  return nestprof::inject::counters::real_syscall(number, arguments);
}
