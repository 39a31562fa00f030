#include "inject/cuda/tracer.h"

#include <cstdlib>
#include <memory>
#include <stdexcept>

#include "inject/cuda/activity.h"
#include "inject/cuda/calls.h"
#include "inject/cuda/dump.h"
#include "inject/cuda/flusher.h"
#include "inject/cuda/guest.h"

namespace nestprof::cuda {
namespace {

// Small, because one unfinished kernel holds back its whole buffer.
constexpr std::size_t kBufferBytes = 256 << 10;

// CUPTI_CB_DOMAIN_STATE and CUPTI_CBID_STATE_FATAL_ERROR, which early CUDA 12 headers lack.
constexpr auto kStateDomain = static_cast<CUpti_CallbackDomain>(6);
constexpr CUpti_CallbackId kFatalError = 1;

class Tracer {
 public:
  Tracer(const inject::Services& services, wire::CudaStatus& status)
      : services_(services), status_(status) {}

  void start();
  void on_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);
  void on_buffer(CUcontext context, std::uint32_t stream, std::span<std::uint8_t> buffer);
  void on_exit();

 private:
  void check(CUptiResult result, const char* step) const;
  void enable_activity() const;
  void on_resource(CUpti_CallbackId id);
  void count_migrations();
  void count_dropped(CUcontext context, std::uint32_t stream);

  const inject::Services& services_;
  wire::CudaStatus& status_;
  const Cupti cupti_;
  CUpti_SubscriberHandle subscriber_ = nullptr;
  Origins origins_;
  Calls calls_{services_, cupti_, origins_, status_};
  Activity activity_{services_, origins_};
  Dump dump_{services_};
  Flusher flusher_{[this] { cupti_.flush(0); }};
};

// Never destroyed, since callbacks come until the very end. Null in a forked child, where CUDA does
// not work and a flush can hang.
std::atomic<Tracer*> tracer = nullptr;

template <auto Method, typename... Arguments>
void tell_tracer(Arguments... arguments) {
  if (Tracer* own = tracer.load()) quietly([&] { (own->*Method)(arguments...); });
}

void callback(void*, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  tell_tracer<&Tracer::on_callback>(domain, id, data);
}

void give_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *buffer = static_cast<std::uint8_t*>(std::malloc(kBufferBytes));
  *size = *buffer == nullptr ? 0 : kBufferBytes;
  *most_records = 0;  // as many as fit
}

void take_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer, std::size_t,
                 std::size_t used) {
  tell_tracer<&Tracer::on_buffer>(context, stream, std::span(buffer, used));
  std::free(buffer);
}

void Tracer::check(CUptiResult result, const char* step) const {
  if (result == CUPTI_SUCCESS) return;
  if (subscriber_ != nullptr) cupti_.unsubscribe(subscriber_);
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    throw std::runtime_error(
        "another tool holds CUPTI, which serves one at a time. Run without Nsight, cuda-gdb or the "
        "program's own profiler.");
  }
  throw std::runtime_error(cupti_.path + " answered " + cupti_.describe(result) +
                           " when asked to " + step +
                           ". Set NESTPROF_CUPTI to a libcupti.so that suits the driver.");
}

void Tracer::start() {
  // First, so that another tool's buffers and clock are left alone.
  CUpti_SubscriberHandle subscriber = nullptr;
  check(cupti_.subscribe(&subscriber, callback, nullptr), "start");
  subscriber_ = subscriber;
  enable_activity();
  calls_.enable(cupti_, subscriber_);
  for (const CUpti_CallbackId id :
       {CUPTI_CBID_RESOURCE_CU_INIT_FINISHED, CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
        CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING}) {
    check(cupti_.enable_callback(1, subscriber_, CUPTI_CB_DOMAIN_RESOURCE, id), "report contexts");
  }
  cupti_.enable_callback(1, subscriber_, kStateDomain, kFatalError);  // older releases refuse
  status_.tracing.set(1);
  flusher_.start();
  pthread_atfork(nullptr, nullptr, [] { tracer = nullptr; });
  std::atexit([] { tell_tracer<&Tracer::on_exit>(); });
}

void Tracer::enable_activity() const {
  check(cupti_.register_clock([] { return static_cast<std::uint64_t>(now()); }), "set its clock");
  check(cupti_.register_buffers(give_buffer, take_buffer), "take buffers");
  // Not CUPTI_ACTIVITY_KIND_KERNEL, which makes kernels run one at a time.
  for (const CUpti_ActivityKind kind :
       {CUPTI_ACTIVITY_KIND_DEVICE, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
        CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET}) {
    check(cupti_.enable(kind), "record the GPU's work");
  }
}

void Tracer::on_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (domain == CUPTI_CB_DOMAIN_RUNTIME_API || domain == CUPTI_CB_DOMAIN_DRIVER_API) {
    calls_.on_callback(domain, id, *static_cast<const CUpti_CallbackData*>(data));
  } else if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    on_resource(id);
  } else if (domain == kStateDomain && id == kFatalError) {
    services_.notice("cupti-stopped",
                     "CUPTI stopped after a fatal error, so the GPU tables lack what came later. "
                     "Set NESTPROF_CUPTI to a libcupti.so that suits the driver.");
  }
}

void Tracer::on_resource(CUpti_CallbackId id) {
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
    // Forcing it earlier would cut off the running kernels of other contexts.
    cupti_.flush(status_.finished.get() != 0 ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
    return;
  }
  if (status_.counts_migrations.get() == 0) count_migrations();
  flusher_.wake();  // for the records that name the GPUs
}

// CUPTI allows this only once the driver is initialised.
void Tracer::count_migrations() {
  std::vector<CUpti_ActivityUnifiedMemoryCounterConfig> counters;
  for (const auto kind : {CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD,
                          CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH,
                          CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD}) {
    counters.push_back(
        {CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES, kind, 0, 1});
  }
  if (cupti_.configure_migrations(counters.data(), counters.size()) == CUPTI_SUCCESS &&
      cupti_.enable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER) == CUPTI_SUCCESS) {
    status_.counts_migrations.set(1);
  }
}

void Tracer::on_buffer(CUcontext context, std::uint32_t stream, std::span<std::uint8_t> buffer) {
  std::vector<const CUpti_Activity*> records;
  CUpti_Activity* record = nullptr;
  while (!buffer.empty()) {
    const CUptiResult result = cupti_.next_record(buffer.data(), buffer.size(), &record);
    if (result != CUPTI_SUCCESS) {
      // An incomplete record hides any that follow it.
      if (result != CUPTI_ERROR_MAX_LIMIT_REACHED) status_.dropped_records.add(1);
      break;
    }
    records.push_back(record);
  }
  dump_.add(buffer, records);
  activity_.add(records);
  count_dropped(context, stream);
}

void Tracer::count_dropped(CUcontext context, std::uint32_t stream) {
  std::size_t dropped = 0;
  if (cupti_.dropped_records(context, stream, &dropped) != CUPTI_SUCCESS) return;
  status_.dropped_records.add(static_cast<std::int64_t>(dropped));
}

void Tracer::on_exit() {
  if (!flusher_.stop() || cupti_.flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) != CUPTI_SUCCESS) return;
  count_dropped(nullptr, 0);
  status_.finished.set(1);
}

}  // namespace

void start_tracing(const inject::Services& services) {
  auto* status = services.open<wire::CudaStatus>({});
  if (status == nullptr) return;
  try {
    tracer = new Tracer(services, *status);
    tracer.load()->start();
  } catch (const std::runtime_error& error) {
    tracer = nullptr;
    services.notice("no-cupti", std::string("There is no CUDA data, because ") + error.what());
  }
}

}  // namespace nestprof::cuda
