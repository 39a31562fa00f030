#include "collector/thread.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "collector/clock.h"
#include "collector/procfs.h"

namespace nestprof::collector {

Thread::Thread(db::part::Thread row, pid_t pid, AddressSpace& space, Tally& tally, TimeBins& bins)
    : row_(std::move(row)), pid_(pid), space_(&space), tally_(&tally), bins_(&bins) {}

void Thread::attach(std::unique_ptr<SampleSource> source, wire::Engine engine, EventLoop& loop) {
  detach();
  has_left_library_ = false;
  source_ = std::move(source);
  if (!source_) return;
  row_.engine = engine == wire::Engine::kPerf ? "perf" : "timer";
  if (needs_polling()) return;
  watch_ = loop.watch(source_->descriptor(), [this](bool hung_up) { hung_up ? end() : drain(); });
}

void Thread::sample_events(std::unique_ptr<EventSampler> sampler, EventLoop& loop) {
  events_ = std::move(sampler);
  events_->watch(loop, [this](bool hung_up) { hung_up ? end() : drain(); });
}

void Thread::detach() {
  drain();
  watch_.reset();
  source_.reset();
  events_.reset();
}

void Thread::drain() {
  if (!source_ && !events_) return;
  space_->allow_refresh();
  // Events go first: the clock's exec record makes later lookups use the new program.
  if (events_) events_->drain();
  if (source_) source_->drain(*this);
}

void Thread::on_sample(const Sample& sample) {
  if (paused_at_) return;
  unwind(sample, *space_, stack_);
  const db::part::FrameId frame = tally_->add(row_.id, stack_, sample.time);
  tally_->gpus().add_sample(row_.process_id, {row_.id, frame, 1, sample.time}, sample.moment);
  // A timer's moment comes from the memory of a program that may write anywhere.
  const Duration moment = std::clamp(sample.moment, Duration::zero(), monotonic_now());
  row_.last_frame_id = frame;
  last_sample_at_ = time_of_day(moment);
  last_sample_time_ = sample.time;
  seen_blocked_.reset();
  bins_->add_sample(row_.process_id, tally_->function_of(frame, stack_.frames.front()),
                    last_sample_at_, sample.time);
  sampled_time_ += sample.time;
  // Stands in for the scheduler's count until the next one, which a killed thread will not have.
  row_.cpu_time += sample.time;
  has_changed_ = true;
}

void Thread::on_lost(std::uint64_t samples) {
  if (paused_at_) return;
  row_.lost_samples += static_cast<std::int64_t>(samples);
  has_changed_ = true;
}

void Thread::on_exec() {
  space_->mark_stale();
  row_.last_frame_id.reset();
  has_left_library_ = true;
}

void Thread::set_times(Duration cpu_time, Duration system_time) {
  row_.cpu_time = cpu_time;
  row_.system_time = std::max(row_.system_time, system_time);
  const Timestamp moment = now();
  if (!paused_at_) bin_time_without_samples(moment);
  row_.seen_at = moment;
  has_changed_ = true;
}

// It is divided between [kernel] and [unsampled] as the merge divides the thread's whole time.
void Thread::bin_time_without_samples(Timestamp until) {
  const auto add_growth = [&](db::part::TimeSource source, Duration total, Duration& binned) {
    if (total <= binned) return;
    bins_->spread(row_.process_id, source, row_.seen_at, until, total - binned);
    binned = total;
  };
  const Duration rest = std::max(row_.cpu_time - left_out_.cpu - sampled_time_, Duration::zero());
  const Duration kernel = std::clamp(row_.system_time - left_out_.system, Duration::zero(), rest);
  add_growth(db::part::TimeSource::kKernel, kernel, binned_kernel_time_);
  add_growth(db::part::TimeSource::kUnsampled, rest - kernel, binned_unsampled_time_);
}

void Thread::update(const wire::ThreadState& state) {
  drain();
  row_.name.assign(state.name.data(), strnlen(state.name.data(), state.name.size()));
  row_.cpus = procfs::cpu_list(state.cpus);
  set_times(Duration(state.cpu_nanoseconds), Duration(state.system_nanoseconds));
}

bool Thread::update_from_proc() {
  drain();
  const auto task = procfs::task(pid_, row_.tid);
  if (!task) return false;
  if (has_ended_) return true;
  row_.name = task->name;
  if (!task->is_zombie) seen_blocked_ = task->is_blocked;
  if (cpu_set_t cpus; sched_getaffinity(row_.tid, sizeof cpus, &cpus) == 0) {
    row_.cpus = procfs::cpu_list(cpus);
  }
  set_times(task->cpu_time, task->system_time);
  return true;
}

void Thread::end() {
  if (has_ended_) return;
  detach();
  row_.seen_at = now();
  has_ended_ = true;
  has_changed_ = true;
}

void Thread::resume() {
  const Clocks now = clocks();
  const Clocks from = std::exchange(paused_at_, std::nullopt).value_or(now);
  left_out_.cpu += now.cpu - from.cpu;
  left_out_.system += now.system - from.system;
  left_out_.lifetime += now.lifetime - from.lifetime;
}

// A thread may die before /proc is asked again. Then a long silence tells that it was blocked.
void Thread::describe_last_sample(db::part::Thread& row) const {
  constexpr int kMissedSamples = 10;
  constexpr Duration kLongestWaitForCore = std::chrono::milliseconds(250);
  if (row.last_frame_id) {
    row.last_sample_age = std::max(row_.seen_at - last_sample_at_, Duration::zero());
  }
  const bool is_silent =
      !paused_at_ &&
      row.last_sample_age > std::max(kMissedSamples * last_sample_time_, kLongestWaitForCore);
  row.blocked = !row.returned && seen_blocked_.value_or(is_silent);
}

void Thread::take(db::part::Rows& rows) {
  if (!std::exchange(has_changed_, false)) return;
  const Clocks end = paused_at_.value_or(clocks());
  db::part::Thread& row = rows.threads.emplace_back(row_);
  row.cpu_time = end.cpu - left_out_.cpu;
  row.system_time = end.system - left_out_.system;
  row.seen_at = row.started_at + end.lifetime;
  row.started_at += left_out_.lifetime;
  describe_last_sample(row);
}

}  // namespace nestprof::collector
