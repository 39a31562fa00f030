#include "collector/sampling/perf_source.h"

#include <linux/perf_event.h>

#include <algorithm>
#include <array>

#include "collector/sampling/mapped_memory.h"
#include "collector/sampling/perf_records.h"

namespace nestprof::collector {
namespace {

class PerfSource : public SampleSource, private SampleSink {
 public:
  PerfSource(Descriptor event, MappedMemory memory, std::size_t record_bytes, Duration period,
             RingBudget& budget)
      : event_(std::move(event)),
        memory_(std::move(memory)),
        record_bytes_(record_bytes),
        period_(period),
        budget_(&budget) {
    budget_->take(memory_.get_deleter().size);
  }
  ~PerfSource() override { budget_->give_back(memory_.get_deleter().size); }

  void drain(SampleSink& sink) override {
    auto& control = *reinterpret_cast<perf_event_mmap_page*>(memory_.get());
    const std::uint64_t head = __atomic_load_n(&control.data_head, __ATOMIC_ACQUIRE);
    const std::uint64_t tail = control.data_tail;
    if (head == tail) return;
    sink_ = &sink;
    read_perf_records({memory_.get() + control.data_offset, control.data_size}, tail, head, period_,
                      *this);
    __atomic_store_n(&control.data_tail, head, __ATOMIC_SEQ_CST);
    const std::uint64_t fullest = __atomic_load_n(&control.data_head, __ATOMIC_SEQ_CST) - tail;
    if (fullest + record_bytes_ + kLostRecordBytes >= control.data_size) ask_for_losses();
  }

  int descriptor() const override { return event_.get(); }

 private:
  static constexpr std::size_t kLostRecordBytes = 24;

  void on_sample(const Sample& sample) override { sink_->on_sample(sample); }
  void on_exec() override { sink_->on_exec(); }
  void on_lost(std::uint64_t samples) override { count_losses_up_to(lost_in_records_ += samples); }

  // The ring tells of losses only before its next record, and the thread may never write one.
  void ask_for_losses() {
    std::array<std::uint64_t, 2> time_and_losses{};  // an older kernel gives only the time
    if (read(event_.get(), time_and_losses.data(), sizeof time_and_losses) > 0) {
      count_losses_up_to(time_and_losses[1]);
    }
  }

  void count_losses_up_to(std::uint64_t total) {
    if (total > lost_) sink_->on_lost(total - lost_);
    lost_ = std::max(lost_, total);
  }

  Descriptor event_;
  MappedMemory memory_;
  std::size_t record_bytes_;
  Duration period_;
  RingBudget* budget_;
  SampleSink* sink_ = nullptr;  // during a drain
  std::uint64_t lost_in_records_ = 0;
  std::uint64_t lost_ = 0;
};

}  // namespace

std::unique_ptr<SampleSource> open_perf_source(Descriptor event, std::size_t stack_bytes,
                                               const wire::Settings& settings, RingBudget& budget) {
  const std::size_t record_bytes = perf_sample_bytes(stack_bytes);
  const std::size_t control_page = sysconf(_SC_PAGESIZE);
  // The user's other steps draw on the same allowance, so the budget may promise too much.
  for (std::size_t size = budget.choose(record_bytes, settings.rate);
       size >= RingBudget::smallest(record_bytes); size /= 2) {
    if (MappedMemory memory = map_shared(event.get(), control_page + size)) {
      return std::make_unique<PerfSource>(std::move(event), std::move(memory), record_bytes,
                                          Duration(settings.period_nanoseconds()), budget);
    }
  }
  return nullptr;
}

}  // namespace nestprof::collector
