#pragma once

#include <cstdint>

#include "collector/unwind/sample.h"

namespace nestprof::collector {

// Takes what a source held, in order.
class SampleSink {
 public:
  virtual ~SampleSink() = default;
  virtual void on_sample(const Sample& sample) = 0;
  virtual void on_lost(std::uint64_t samples) = 0;
  virtual void on_exec() = 0;
};

// The ring of one thread.
class SampleSource {
 public:
  virtual ~SampleSource() = default;
  virtual void drain(SampleSink& sink) = 0;

  // Readable when the ring wants draining, and hung up when its thread is gone. Negative for a
  // source that has to be polled.
  virtual int descriptor() const { return -1; }
};

}  // namespace nestprof::collector
