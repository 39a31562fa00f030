#include "inject/timer_clock.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <ctime>

#include "inject/shared_memory.h"
#include "inject/signal_stack.h"
#include "inject/timer_ring.h"
#include "inject/timer_table.h"

namespace nestprof::inject {
namespace {

// The kernel checks CPU timers once a tick, at least every 10 ms. A signal that is much later than
// that was held up, and the time since did not go where it lands.
constexpr std::int64_t kMaxLateNanoseconds = 40'000'000;

struct Clock {
  wire::TimerRing* ring = nullptr;
  std::uint32_t stack_room = 0;
  std::int64_t period = 0;
  int timer = -1;
  TimerTable::Entry* entry = nullptr;  // null without a timer
  bool is_running = false;
  itimerspec schedule{};  // what is left of it, while the timer stands still
  std::uint64_t stack_low = 0;
  std::uint64_t stack_high = 0;
};

thread_local Clock this_clock;

constinit TimerTable timers;
std::atomic<pid_t> timers_pid;  // tells the child of a vfork that this memory is not its own
std::atomic<bool> has_yielded;
std::atomic<bool> was_ignored;
std::atomic<bool> avoids_signal_stacks;

// The program's memory is none of a sanitizer's business here, so this avoids memcpy.
[[gnu::no_sanitize_address, gnu::no_sanitize_thread]] void copy_words(std::byte* to,
                                                                      std::uint64_t from,
                                                                      std::size_t bytes) {
  const auto* source = reinterpret_cast<const volatile std::uint64_t*>(from);
  auto* target = reinterpret_cast<std::uint64_t*>(to);
  for (std::size_t i = 0; i < bytes / sizeof *target; ++i) target[i] = source[i];
}

void on_signal(int /*signal*/, siginfo_t* info, void* context) {
  Clock& clock = this_clock;
  if (has_yielded || clock.ring == nullptr || info->si_code != SI_TIMER) return;
  wire::TimerRing& ring = *clock.ring;
  const std::uint64_t position = ring.written.load(std::memory_order_relaxed);
  const std::uint64_t waiting = position - ring.read.load(std::memory_order_acquire);
  if (waiting >= wire::TimerRing::kSlots) {
    ring.lost.fetch_add(1, std::memory_order_relaxed);
    return;
  }
  if (waiting == 0) ring.origin.store(position, std::memory_order_relaxed);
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

bool is_our_handler(const struct sigaction& action) {
  return action.sa_sigaction == on_signal && (action.sa_flags & SA_SIGINFO) != 0;
}

bool has_handler(const struct sigaction& action) {
  return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

bool install_handler() {
  timers_pid = getpid();
  struct sigaction action {};
  sigaction(kTimerSignal, nullptr, &action);
  if (has_yielded) return false;
  if (has_handler(action)) return is_our_handler(action);
  was_ignored = action.sa_handler == SIG_IGN;
  action = {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | (avoids_signal_stacks ? 0 : SA_ONSTACK);
  sigfillset(&action.sa_mask);
  return sigaction(kTimerSignal, &action, nullptr) == 0;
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

bool is_blocked() {
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  return sigismember(&blocked, kTimerSignal) == 1;
}

bool arm(Clock& clock) {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = kTimerSignal;
  event._sigev_un._tid = static_cast<pid_t>(syscall(SYS_gettid));
  if (syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &clock.timer) != 0) return false;
  clock.entry = timers.add(clock.timer);
  if (clock.entry == nullptr || has_yielded) return false;
  const timespec period{clock.period / 1'000'000'000, clock.period % 1'000'000'000};
  clock.schedule = {period, period};
  if (!is_blocked()) resume_timer_clock();
  return true;
}

void forget(Clock& clock) {
  clock.ring = nullptr;
  clock.entry = nullptr;
  clock.is_running = false;
}

}  // namespace

long start_timer_clock(std::int64_t period_nanoseconds, std::uint32_t stack_bytes) {
  const std::size_t size = wire::TimerRing::size(stack_bytes);
  void* memory = nullptr;
  if (has_programs_signal_stack()) avoid_signal_stacks();
  if (!install_handler() || !provide_signal_stack()) return -1;
  const long file = make_shared_memory("nestprof-ring", size, memory);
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
  forget(this_clock);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (clock.entry != nullptr) TimerTable::remove(*clock.entry, clock.timer);
  if (clock.ring != nullptr) munmap(clock.ring, wire::TimerRing::size(clock.stack_room));
  release_signal_stack();
}

void forget_timer_clock() {
  forget(this_clock);
  if (timers_pid.exchange(0) != 0) timers.forget_all();
  has_yielded = false;
}

void avoid_signal_stacks() {
  avoids_signal_stacks = true;
  struct sigaction action {};
  sigaction(kTimerSignal, nullptr, &action);
  if (!is_our_handler(action) || (action.sa_flags & SA_ONSTACK) == 0) return;
  action.sa_flags &= ~SA_ONSTACK;
  sigaction(kTimerSignal, &action, nullptr);
}

// In the child of a vfork these calls fail, and so leave its parent's state alone.
void suspend_timer_clock() {
  Clock& clock = this_clock;
  const itimerspec never{};
  itimerspec left{};
  // Already blocked, it is inside a handler, whose return would unblock it unseen.
  if (!clock.is_running || is_blocked()) return;
  if (syscall(SYS_timer_settime, clock.timer, 0, &never, &left) != 0) return;
  const bool is_due = left.it_value.tv_sec == 0 && left.it_value.tv_nsec == 0;
  clock.schedule.it_value = is_due ? clock.schedule.it_interval : left.it_value;
  clock.is_running = false;
}

void resume_timer_clock() {
  Clock& clock = this_clock;
  if (clock.entry == nullptr || clock.is_running) return;
  clock.is_running = syscall(SYS_timer_settime, clock.timer, 0, &clock.schedule, nullptr) == 0;
}

bool yield_timer_signal(const struct sigaction& action) {
  if (!has_handler(action) || is_our_handler(action) || timers_pid != getpid() ||
      has_yielded.exchange(true)) {
    return false;
  }
  timers.delete_all();
  // This drops signals that are still on their way, and is what the program expects to replace.
  struct sigaction before {};
  sigaction(kTimerSignal, nullptr, &before);
  if (!is_our_handler(before)) return !has_handler(before);
  before = {};
  before.sa_handler = was_ignored ? SIG_IGN : SIG_DFL;
  sigaction(kTimerSignal, &before, nullptr);
  return true;
}

}  // namespace nestprof::inject
