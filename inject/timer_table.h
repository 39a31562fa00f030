#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>

namespace nestprof::inject {

// The timers of all threads, so that any thread can delete them all, even from a signal handler.
class TimerTable {
 public:
  using Entry = std::atomic<int>;  // a timer's id plus 1; 0 when free

  // Takes the timer over. Null if there is no room, and then the timer is deleted.
  Entry* add(int timer) {
    for (Entry& entry : entries_) {
      int free = 0;
      if (entry == 0 && entry.compare_exchange_strong(free, timer + 1)) return &entry;
    }
    syscall(SYS_timer_delete, timer);
    return nullptr;
  }

  // Unless `delete_all` came first.
  static void remove(Entry& entry, int timer) {
    int expected = timer + 1;
    if (entry.compare_exchange_strong(expected, 0)) syscall(SYS_timer_delete, timer);
  }

  void delete_all() {
    for (Entry& entry : entries_) {
      if (const int held = entry; held != 0) remove(entry, held - 1);
    }
  }

  // In the child of a fork, which inherits no timer.
  void forget_all() {
    for (Entry& entry : entries_) {
      if (entry != 0) entry = 0;
    }
  }

 private:
  std::array<Entry, 8192> entries_{};
};

}  // namespace nestprof::inject
