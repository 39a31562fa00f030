// Keeps the timer's signal out of the program's way. Under perf, these only pass the call on.

#include <csignal>
#include <string_view>

#include "inject/keep_errno.h"
#include "inject/lifecycle.h"
#include "inject/next.h"
#include "inject/signal_stack.h"
#include "inject/timer_clock.h"

namespace nestprof::inject {
namespace {

using namespace std::string_view_literals;
constexpr std::string_view kYieldNotice =
    "timer-yielded\0The timer stopped sampling a process that set its own handler for SIGURG. Its "
    "time since then is [unsampled]. --engine perf needs no signal.\0"sv;

void before_action(int number, const struct sigaction* action) {
  if (number != kTimerSignal || action == nullptr) return;
  const KeepErrno keep;
  if (yield_timer_signal(*action)) ask_collector(wire::Kind::kNotice, -1, kYieldNotice);
}

void before_handler(int number, sighandler_t handler) {
  struct sigaction action {};
  action.sa_handler = handler;
  before_action(number, &action);
}

int change_mask(decltype(sigprocmask)* change, int how, const sigset_t* set, sigset_t* old) {
  if (set == nullptr) return change(how, set, old);
  const bool is_named = sigismember(set, kTimerSignal) == 1;
  if (is_named && (how == SIG_BLOCK || how == SIG_SETMASK)) {
    const KeepErrno keep;
    suspend_timer_clock();
  }
  const int result = change(how, set, old);
  if (how == (is_named ? SIG_UNBLOCK : SIG_SETMASK)) {
    const KeepErrno keep;
    resume_timer_clock();
  }
  return result;
}

// These may be called from a signal handler, where dlsym is not safe.
[[gnu::constructor]] void find_signal_functions() {
  next<::sigaction>("sigaction");
  next<::signal>("signal");
  next<::__sysv_signal>("__sysv_signal");
  next<::sigprocmask>("sigprocmask");
  next<::pthread_sigmask>("pthread_sigmask");
  next<::sigaltstack>("sigaltstack");
}

}  // namespace

NESTPROF_EXPORT int sigaction(int number, const struct sigaction* action,
                              struct sigaction* old) noexcept {
  before_action(number, action);
  return next<::sigaction>("sigaction")(number, action, old);
}

NESTPROF_EXPORT sighandler_t signal(int number, sighandler_t handler) noexcept {
  before_handler(number, handler);
  return next<::signal>("signal")(number, handler);
}

// What `signal` means to a program that was compiled as strict ISO C.
NESTPROF_EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler) noexcept {
  before_handler(number, handler);
  return next<::__sysv_signal>("__sysv_signal")(number, handler);
}

NESTPROF_EXPORT int sigprocmask(int how, const sigset_t* set, sigset_t* old) noexcept {
  return change_mask(next<::sigprocmask>("sigprocmask"), how, set, old);
}

NESTPROF_EXPORT int pthread_sigmask(int how, const sigset_t* set, sigset_t* old) noexcept {
  return change_mask(next<::pthread_sigmask>("pthread_sigmask"), how, set, old);
}

NESTPROF_EXPORT int sigaltstack(const stack_t* stack, stack_t* old) noexcept {
  if (stack != nullptr && (stack->ss_flags & SS_DISABLE) == 0) avoid_signal_stacks();
  const int result = next<::sigaltstack>("sigaltstack")(stack, old);
  if (result != 0) return result;
  const KeepErrno keep;
  follow_signal_stack(stack, old);
  if (stack != nullptr && !has_room_for_handler(*stack)) stop_timer_clock();
  return 0;
}

}  // namespace nestprof::inject
