#pragma once

#include <unistd.h>

#include <chrono>
#include <cstddef>
#include <functional>
#include <string_view>

namespace nestprof::cli {

// One line that shows how far long work has come. It appears only on a terminal and only after a
// delay, and is erased when the work is done or the object goes.
//
//   Progress progress;
//   aggregate::merge(path, {.progress = progress.callback()});
class Progress {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Progress(int fd = STDERR_FILENO, Clock::duration delay = std::chrono::milliseconds(500));
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void update(std::string_view what, std::size_t done, std::size_t total);

  // Calls update(), and must not outlive this object.
  std::function<void(std::string_view, std::size_t, std::size_t)> callback();

 private:
  void show(std::string_view text);

  int fd_;
  bool enabled_;
  bool visible_ = false;
  Clock::time_point next_update_;
};

}  // namespace nestprof::cli
