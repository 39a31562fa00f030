#pragma once

#include <memory>

#include "collector/event_loop.h"
#include "collector/sampling/event_sampler.h"
#include "collector/sampling/source.h"
#include "collector/tally.h"
#include "collector/time_bins.h"
#include "inject/wire.h"

namespace nestprof::collector {

// One thread of the job: its ring, and its row.
class Thread : private SampleSink {
 public:
  Thread(db::part::Thread row, pid_t pid, AddressSpace& space, Tally& tally, TimeBins& bins);

  db::part::ThreadId id() const { return row_.id; }
  pid_t tid() const { return row_.tid; }
  bool has_ended() const { return has_ended_; }
  bool needs_polling() const { return source_ && source_->descriptor() < 0; }
  // It called exec, and the new program has not announced itself.
  bool has_left_library() const { return has_left_library_; }
  Duration cpu_time() const { return row_.cpu_time; }

  // After exec, this replaces the source that it had.
  void attach(std::unique_ptr<SampleSource> source, wire::Engine engine, EventLoop& loop);
  // After `attach`, which ends the sampler that it had.
  void sample_events(std::unique_ptr<EventSampler> sampler, EventLoop& loop);
  void drain();

  // From what the thread says of itself.
  void update(const wire::ThreadState& state);

  // From /proc. False if it is not there any more.
  bool update_from_proc();

  void end();
  void renumber(pid_t tid) { row_.tid = tid; }
  void note_return() { row_.returned = true; }

  // Samples and time between these are left out. The thread's times must be up to date.
  void pause() { paused_at_ = clocks(); }
  void resume();

  // Adds its row if that has changed since the last call.
  void take(db::part::Rows& rows);

 private:
  struct Clocks {
    Duration cpu{};
    Duration system{};
    Duration lifetime{};
  };

  Clocks clocks() const {
    return {row_.cpu_time, row_.system_time, row_.seen_at - row_.started_at};
  }
  void on_sample(const Sample& sample) override;
  void on_lost(std::uint64_t samples) override;
  void on_exec() override;
  void set_times(Duration cpu_time, Duration system_time);
  void bin_time_without_samples(Timestamp until);
  void detach();
  void describe_last_sample(db::part::Thread& row) const;

  db::part::Thread row_;
  pid_t pid_;
  AddressSpace* space_;
  Tally* tally_;
  TimeBins* bins_;
  std::unique_ptr<SampleSource> source_;
  EventLoop::Watch watch_;
  std::unique_ptr<EventSampler> events_;
  Stack stack_;
  std::optional<Clocks> paused_at_;
  Clocks left_out_;
  Timestamp last_sample_at_;
  Duration last_sample_time_{};
  std::optional<bool> seen_blocked_;  // empty if /proc has not been asked since that sample
  Duration sampled_time_{};
  Duration binned_kernel_time_{};
  Duration binned_unsampled_time_{};
  bool has_ended_ = false;
  bool has_left_library_ = false;
  bool has_changed_ = true;
};

}  // namespace nestprof::collector
