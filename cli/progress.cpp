#include "cli/progress.h"

#include <fmt/core.h>

#include "cli/terminal.h"
#include "report/printable.h"
#include "report/typeset.h"

namespace nestprof::cli {

Progress::Progress(int fd, Clock::duration delay)
    : fd_(fd), enabled_(isatty(fd) != 0), next_update_(Clock::now() + delay) {}

Progress::~Progress() { show(""); }

void Progress::update(std::string_view what, std::size_t done, std::size_t total) {
  if (done >= total) return show("");
  if (!enabled_ || Clock::now() < next_update_) return;
  next_update_ = Clock::now() + std::chrono::milliseconds(100);
  const std::string text =
      fmt::format("nestprof: {}: {} of {}", report::printable_line(what), done, total);
  // A line that reaches the edge wraps, and could not be erased.
  show(report::abridge(text, terminal_width(fd_).value_or(kDefaultWidth) - 1));
}

std::function<void(std::string_view, std::size_t, std::size_t)> Progress::callback() {
  return std::bind_front(&Progress::update, this);
}

void Progress::show(std::string_view text) {
  if (text.empty() && !visible_) return;
  const std::string line = fmt::format("\r{}\x1b[K", text);
  enabled_ = write(fd_, line.data(), line.size()) >= 0;
  visible_ = !text.empty();
}

}  // namespace nestprof::cli
