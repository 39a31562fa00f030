#pragma once

#include <csignal>

// A stack for the timer's handler. The kernel's signal frame takes 3 to 11 KB, which a small thread
// or a coroutine may not have to spare. Every call is about the calling thread.
namespace nestprof::inject {

// Unless the thread has one of the program's. False if the handler would have no safe stack.
bool provide_signal_stack();
void release_signal_stack();
bool has_programs_signal_stack();

// Whether the handler is safe once the program has set `stack`.
bool has_room_for_handler(const stack_t& stack);

// After the program has called sigaltstack. It must not see our stack in `old`, since runtimes make
// their own only where there is none. If it has taken its own away, ours comes back.
void follow_signal_stack(const stack_t* stack, stack_t* old);

}  // namespace nestprof::inject
