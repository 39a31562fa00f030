#include "collector/sampling/perf_source.h"

#include <linux/perf_event.h>

#include "collector/sampling/mapped_memory.h"
#include "collector/sampling/perf_records.h"

namespace nestprof::collector {
namespace {

class PerfSource : public SampleSource {
 public:
  PerfSource(Descriptor event, MappedMemory memory, Duration period, RingBudget& budget)
      : event_(std::move(event)), memory_(std::move(memory)), period_(period), budget_(&budget) {
    budget_->take(memory_.get_deleter().size);
  }
  ~PerfSource() override { budget_->give_back(memory_.get_deleter().size); }

  void drain(SampleSink& sink) override {
    auto& control = *reinterpret_cast<perf_event_mmap_page*>(memory_.get());
    const std::uint64_t head = __atomic_load_n(&control.data_head, __ATOMIC_ACQUIRE);
    read_perf_records({memory_.get() + control.data_offset, control.data_size}, control.data_tail,
                      head, period_, sink);
    __atomic_store_n(&control.data_tail, head, __ATOMIC_RELEASE);
  }

  int descriptor() const override { return event_.get(); }

 private:
  Descriptor event_;
  MappedMemory memory_;
  Duration period_;
  RingBudget* budget_;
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
      return std::make_unique<PerfSource>(std::move(event), std::move(memory),
                                          Duration(settings.period_nanoseconds()), budget);
    }
  }
  return nullptr;
}

}  // namespace nestprof::collector
