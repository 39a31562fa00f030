#include "inject/cuda/flusher.h"

#include <csignal>
#include <ctime>

namespace nestprof::cuda {
namespace {

constexpr int kPeriodSeconds = 1;
constexpr int kPatienceSeconds = 5;

timespec in_seconds(int seconds) {
  timespec time{};
  clock_gettime(CLOCK_REALTIME, &time);
  time.tv_sec += seconds;
  return time;
}

}  // namespace

Flusher::Flusher(std::function<void()> flush) : flush_(std::move(flush)) {
  sem_init(&wakes_, 0, 0);
}

void Flusher::start() {
  // The program's signals are for its own threads.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const auto body = [](void* self) -> void* {
    static_cast<Flusher*>(self)->run();
    return nullptr;
  };
  started_ = pthread_create(&thread_, nullptr, body, this) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void Flusher::wake() { sem_post(&wakes_); }

bool Flusher::stop() {
  stopping_ = true;
  wake();
  const timespec deadline = in_seconds(kPatienceSeconds);
  return !started_ || pthread_timedjoin_np(thread_, nullptr, &deadline) == 0;
}

void Flusher::run() {
  pthread_setname_np(pthread_self(), "nestprof-cuda");
  while (true) {
    const timespec deadline = in_seconds(kPeriodSeconds);
    sem_timedwait(&wakes_, &deadline);
    if (stopping_) return;
    flush_();
  }
}

}  // namespace nestprof::cuda
