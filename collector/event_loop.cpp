#include "collector/event_loop.h"

#include <sys/epoll.h>

#include <array>

namespace nestprof::collector {

EventLoop::EventLoop() : epoll_(epoll_create1(EPOLL_CLOEXEC)) {}

EventLoop::Watch EventLoop::watch(int descriptor, Callback callback) {
  // By id, since a descriptor's number may be in use again by the time its event is handled.
  const std::uint64_t id = ++last_id_;
  epoll_event event{.events = EPOLLIN, .data = {.u64 = id}};
  epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, descriptor, &event);
  callbacks_[id] = std::move(callback);
  return {nullptr, [this, id, descriptor](void*) {
            epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, descriptor, nullptr);
            callbacks_.erase(id);
          }};
}

void EventLoop::run_once(std::chrono::milliseconds timeout) {
  std::array<epoll_event, 256> events;
  const int count =
      epoll_wait(epoll_.get(), events.data(), events.size(), static_cast<int>(timeout.count()));
  for (int i = 0; i < count; ++i) {
    const auto entry = callbacks_.find(std::uint64_t{events[i].data.u64});
    if (entry == callbacks_.end()) continue;
    const Callback callback = entry->second;  // it may end its own watch
    callback((events[i].events & EPOLLHUP) != 0);
  }
}

}  // namespace nestprof::collector
