#pragma once

#include <pthread.h>
#include <semaphore.h>

#include <atomic>
#include <functional>

namespace nestprof::cuda {

// A thread that flushes once a second. CUPTI's own periodic flush delivers only full buffers.
class Flusher {
 public:
  explicit Flusher(std::function<void()> flush);
  Flusher(const Flusher&) = delete;
  Flusher& operator=(const Flusher&) = delete;

  void start();
  void wake();

  // False if the thread is stuck in a flush, as the next one would be.
  bool stop();

 private:
  void run();

  std::function<void()> flush_;
  sem_t wakes_{};
  pthread_t thread_{};
  bool started_ = false;
  std::atomic<bool> stopping_ = false;
};

}  // namespace nestprof::cuda
