#include "inject/signal_stack.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstddef>

namespace nestprof::inject {
namespace {

// The program's handlers that ask for a signal stack run here too. Untouched pages cost nothing.
constexpr std::size_t kBytes = 1 << 20;
constexpr std::size_t kGuardBytes = 64 << 10;  // whole pages on every system

// A sample may come while the program's own handler runs there: two frames, and that handler's
// data.
constexpr std::size_t kLeastBytes = 32 << 10;

thread_local std::byte* mapping = nullptr;

// Past our own wrapper, and any sanitizer's.
bool exchange(const stack_t* stack, stack_t* old) {
  return syscall(SYS_sigaltstack, stack, old) == 0;
}

bool is_off(const stack_t& stack) { return (stack.ss_flags & SS_DISABLE) != 0; }

bool is_ours(const stack_t& stack) {
  return mapping != nullptr && stack.ss_sp == mapping + kGuardBytes;
}

bool switch_on() {
  const stack_t ours{.ss_sp = mapping + kGuardBytes, .ss_size = kBytes};
  return exchange(&ours, nullptr);
}

}  // namespace

bool provide_signal_stack() {
  if (mapping == nullptr) {
    void* memory = mmap(nullptr, kGuardBytes + kBytes, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED) return false;
    mapping = static_cast<std::byte*>(memory);
  }
  stack_t present{};
  return mprotect(mapping + kGuardBytes, kBytes, PROT_READ | PROT_WRITE) == 0 &&
         exchange(nullptr, &present) &&
         (is_off(present) ? switch_on() : has_room_for_handler(present));
}

bool has_programs_signal_stack() {
  stack_t present{};
  return exchange(nullptr, &present) && !is_off(present) && !is_ours(present);
}

void release_signal_stack() {
  if (mapping == nullptr) return;
  stack_t present{};
  exchange(nullptr, &present);
  const stack_t off{.ss_flags = SS_DISABLE};
  if (is_ours(present) && !exchange(&off, nullptr)) return;  // a handler is running on it
  munmap(mapping, kGuardBytes + kBytes);
  mapping = nullptr;
}

bool has_room_for_handler(const stack_t& stack) {
  return is_off(stack) || stack.ss_size >= kLeastBytes;
}

void follow_signal_stack(const stack_t* stack, stack_t* old) {
  if (mapping == nullptr) return;
  if (stack != nullptr && is_off(*stack)) switch_on();
  if (old != nullptr && is_ours(*old)) *old = {.ss_flags = SS_DISABLE};
}

}  // namespace nestprof::inject
