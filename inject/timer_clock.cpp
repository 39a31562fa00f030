#include "inject/timer_clock.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <ctime>

#include "inject/shared_memory.h"
#include "inject/timer_ring.h"

namespace nestprof::inject {
namespace {

// Its default action is to ignore it, so a program that resets all its handlers comes to no harm.
// It also leaves SIGPROF to the program.
constexpr int kSignal = SIGURG;

// The kernel checks CPU timers once a tick, at least every 10 ms. A signal that is much later than
// that was blocked, and the time since did not go where it lands.
constexpr std::int64_t kMaxLateNanoseconds = 40'000'000;

struct Clock {
  wire::TimerRing* ring = nullptr;
  std::uint32_t stack_room = 0;
  std::int64_t period = 0;
  int timer = -1;
  std::uint64_t stack_low = 0;
  std::uint64_t stack_high = 0;
};

thread_local Clock this_clock;

// The program's memory is none of a sanitizer's business here, so this avoids memcpy.
void copy_words(std::byte* to, std::uint64_t from, std::size_t bytes) {
  const auto* source = reinterpret_cast<const volatile std::uint64_t*>(from);
  auto* target = reinterpret_cast<std::uint64_t*>(to);
  for (std::size_t i = 0; i < bytes / sizeof *target; ++i) target[i] = source[i];
}

void on_signal(int /*signal*/, siginfo_t* info, void* context) {
  Clock& clock = this_clock;
  if (info->si_code != SI_TIMER || clock.ring == nullptr) return;
  wire::TimerRing& ring = *clock.ring;
  const std::uint64_t position = ring.written.load(std::memory_order_relaxed);
  if (position - ring.read.load(std::memory_order_acquire) >= wire::TimerRing::kSlots) {
    ring.lost.fetch_add(1, std::memory_order_relaxed);
    return;
  }
  wire::TimerRing::Slot& slot = ring.slot(position, clock.stack_room);
  slot.nanoseconds = clock.period + std::min(info->si_overrun * clock.period, kMaxLateNanoseconds);
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  slot.moment = now.tv_sec * 1'000'000'000 + now.tv_nsec;
  slot.registers = wire::registers_of(static_cast<ucontext_t*>(context)->uc_mcontext);
  // On a stack that the program made itself, we cannot know how much is safe to read.
  const std::uint64_t top = slot.registers[wire::kStackPointer];
  const bool on_own_stack = top >= clock.stack_low && top < clock.stack_high;
  slot.stack_bytes =
      on_own_stack ? std::min<std::uint64_t>(clock.stack_high - top, clock.stack_room) & ~7ULL : 0;
  copy_words(slot.stack(), top, slot.stack_bytes);
  ring.written.store(position + 1, std::memory_order_release);
}

bool install_handler() {
  struct sigaction action {};
  sigaction(kSignal, nullptr, &action);
  if (action.sa_sigaction == on_signal) return true;
  if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) return false;
  action = {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigfillset(&action.sa_mask);
  return sigaction(kSignal, &action, nullptr) == 0;
}

void find_stack(Clock& clock) {
  pthread_attr_t attributes;
  if (clock.stack_high != 0 || pthread_getattr_np(pthread_self(), &attributes) != 0) return;
  void* low = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &low, &size);
  pthread_attr_destroy(&attributes);
  clock.stack_high = reinterpret_cast<std::uint64_t>(low) + size;
  // With `ulimit -s unlimited`, the main stack claims all down to the heap, where others may grow.
  constexpr std::size_t kLargestStack = 1ULL << 36;
  clock.stack_low = clock.stack_high - std::min(size, kLargestStack);
}

bool arm(Clock& clock) {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = kSignal;
  event._sigev_un._tid = static_cast<pid_t>(syscall(SYS_gettid));
  if (syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &clock.timer) != 0) return false;
  const timespec period{clock.period / 1'000'000'000, clock.period % 1'000'000'000};
  const itimerspec schedule{period, period};
  return syscall(SYS_timer_settime, clock.timer, 0, &schedule, nullptr) == 0;
}

}  // namespace

long start_timer_clock(std::int64_t period_nanoseconds, std::uint32_t stack_bytes) {
  const std::size_t size = wire::TimerRing::size(stack_bytes);
  void* memory = nullptr;
  const long file = install_handler() ? make_shared_memory("nestprof-ring", size, memory) : -1;
  if (file < 0) return -1;
  madvise(memory, size, MADV_DONTFORK);
  Clock& clock = this_clock;
  find_stack(clock);
  clock.stack_room = stack_bytes;
  clock.period = period_nanoseconds;
  clock.ring = static_cast<wire::TimerRing*>(memory);
  if (arm(clock)) return file;
  stop_timer_clock();
  const wire::RawDescriptor unused(file);
  return -1;
}

void stop_timer_clock() {
  const Clock clock = this_clock;
  if (clock.ring == nullptr) return;
  forget_timer_clock();
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (clock.timer >= 0) syscall(SYS_timer_delete, clock.timer);
  munmap(clock.ring, wire::TimerRing::size(clock.stack_room));
}

void forget_timer_clock() {
  this_clock.ring = nullptr;
  this_clock.timer = -1;
}

}  // namespace nestprof::inject
