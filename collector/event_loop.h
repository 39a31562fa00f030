#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <unordered_map>

#include "db/descriptor.h"

namespace nestprof::collector {

// Calls back when descriptors are readable or hung up.
class EventLoop {
 public:
  using Callback = std::function<void(bool hung_up)>;

  // Watching ends when this goes, which it may do inside any callback. Its descriptor must still
  // be open then.
  using Watch = std::shared_ptr<void>;

  EventLoop();

  [[nodiscard]] Watch watch(int descriptor, Callback callback);
  void run_once(std::chrono::milliseconds timeout);

 private:
  Descriptor epoll_;
  std::unordered_map<std::uint64_t, Callback> callbacks_;
  std::uint64_t last_id_ = 0;
};

}  // namespace nestprof::collector
