#include "collector/sampling/timer_source.h"

#include <sys/stat.h>

#include <algorithm>

#include "collector/sampling/mapped_memory.h"
#include "inject/timer_ring.h"

namespace nestprof::collector {
namespace {

using wire::TimerRing;

// The ring lies in the memory of a program that may write anywhere, so its counts are bounded here.
class TimerSource : public SampleSource {
 public:
  TimerSource(MappedMemory memory, std::size_t stack_room)
      : memory_(std::move(memory)), stack_room_(stack_room) {}

  void drain(SampleSink& sink) override {
    auto& ring = *reinterpret_cast<TimerRing*>(memory_.get());
    const std::uint64_t waiting = ring.written.load(std::memory_order_acquire) - read_;
    for (auto left = std::min(waiting, TimerRing::kSlots); left > 0; --left) {
      TimerRing::Slot& slot = ring.slot(read_++, stack_room_);
      sink.on_sample({slot.registers,
                      {slot.stack(), std::min<std::size_t>(slot.stack_bytes, stack_room_)},
                      Duration(slot.nanoseconds),
                      Duration(slot.moment)});
    }
    ring.read.store(read_, std::memory_order_release);
    if (const auto lost = ring.lost.exchange(0, std::memory_order_relaxed)) sink.on_lost(lost);
  }

 private:
  MappedMemory memory_;
  std::size_t stack_room_;
  std::uint64_t read_ = 0;
};

}  // namespace

std::unique_ptr<SampleSource> open_timer_source(const Descriptor& file, std::size_t stack_bytes) {
  const std::size_t size = TimerRing::size(stack_bytes);
  struct stat status {};
  if (fstat(file.get(), &status) != 0 || status.st_size != static_cast<off_t>(size)) return nullptr;
  MappedMemory memory = map_shared(file.get(), size);
  return memory ? std::make_unique<TimerSource>(std::move(memory), stack_bytes) : nullptr;
}

}  // namespace nestprof::collector
