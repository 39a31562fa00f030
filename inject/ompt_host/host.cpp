#include <atomic>

#include "inject/control/control.h"
#include "inject/ompt_host/callbacks.h"

namespace nestprof::inject::ompt {
namespace {

// Once ended, a tool stays off, says the standard.
CommandResult on_control(Command command, std::uint64_t /*modifier*/, void* /*argument*/,
                         const void* /*return_address*/) {
  static std::atomic<bool> has_ended;
  const bool is_known =
      command == Command::kStart || command == Command::kPause || command == Command::kEnd;
  if (!is_known || has_ended) return CommandResult::kIgnored;
  if (command == Command::kEnd) has_ended = true;
  set_collecting(command == Command::kStart);
  return CommandResult::kSuccess;
}

}  // namespace

void watch_host(const Runtime& runtime) {
  find_code_ranges(runtime.address());
  watch_regions(runtime);
  watch_worksharing(runtime);
  watch_tasks(runtime);
  watch_mutexes(runtime);
  runtime.on(Event::kControlTool, on_control);
}

}  // namespace nestprof::inject::ompt
