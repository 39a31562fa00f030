// Stands in for the parts of CUPTI that need a driver. The real library, which this one links,
// steps through the records and names callbacks and results. It keeps to the order of calls that
// the headers demand, and delivers only what was enabled.
//
//   DOUBLE_HELD=1           another tool has subscribed
//   DOUBLE_NO_MIGRATIONS=1  managed memory cannot be measured
//   DOUBLE_DROPPED=N        N records were dropped
//   DOUBLE_REPLAY=FILE      delivers the buffers of a dump at the last flush

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "inject/cuda/dump.h"
#include "tests/doubles/cupti/cupti_double.h"

namespace {

struct Buffer {
  std::uint8_t* bytes = nullptr;
  std::size_t size = 0;
  std::size_t used = 0;
};

struct State {
  CUpti_CallbackFunc subscriber = nullptr;
  CUpti_BuffersCallbackRequestFunc request = nullptr;
  CUpti_BuffersCallbackCompleteFunc complete = nullptr;
  bool has_clock = false;
  bool driver_is_ready = false;
  bool migrations_configured = false;
  std::set<std::pair<int, CUpti_CallbackId>> callbacks;
  std::set<CUpti_ActivityKind> kinds;
  std::recursive_mutex mutex;
  Buffer buffer;
  const char* dropped = std::getenv("DOUBLE_DROPPED");
};

State& state = *new State;

void deliver() {
  const std::lock_guard lock(state.mutex);
  const Buffer full = std::exchange(state.buffer, {});
  if (full.bytes != nullptr) state.complete(nullptr, 0, full.bytes, full.size, full.used);
}

void append(const void* bytes, std::size_t size) {
  const std::lock_guard lock(state.mutex);
  Buffer& buffer = state.buffer;
  if (buffer.used + size > buffer.size) {
    deliver();
    std::size_t most_records = 0;
    state.request(&buffer.bytes, &buffer.size, &most_records);
    if (size > buffer.size) std::abort();
  }
  std::memcpy(buffer.bytes + buffer.used, bytes, size);
  buffer.used += size;
}

void record(const void* bytes, std::size_t size) {
  if (state.kinds.contains(static_cast<const CUpti_Activity*>(bytes)->kind)) append(bytes, size);
}

void callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) state.driver_is_ready = true;
  if (state.callbacks.contains({domain, id})) state.subscriber(nullptr, domain, id, data);
}

void point_to_names(std::string& buffer, const std::map<std::uint64_t, std::string>& names) {
  auto* bytes = reinterpret_cast<std::uint8_t*>(buffer.data());
  for (CUpti_Activity* next = nullptr;
       cuptiActivityGetNextRecord(bytes, buffer.size(), &next) == CUPTI_SUCCESS;) {
    const std::size_t offset = nestprof::cuda::name_offset(*next);
    if (offset == 0) continue;
    auto& name = *reinterpret_cast<const char**>(reinterpret_cast<char*>(next) + offset);
    if (name != nullptr) name = names.at(reinterpret_cast<std::uintptr_t>(name)).c_str();
  }
}

void replay(const char* path) {
  std::ifstream file(path, std::ios::binary);
  std::map<std::uint64_t, std::string> names;
  for (nestprof::cuda::DumpChunk chunk{};
       file.read(reinterpret_cast<char*>(&chunk), sizeof chunk);) {
    std::string bytes(chunk.size, '\0');
    if (!file.read(bytes.data(), std::ssize(bytes))) return;
    if (chunk.address != 0) {
      names[chunk.address] = bytes;
      continue;
    }
    point_to_names(bytes, names);
    append(bytes.data(), bytes.size());
    deliver();
  }
}

}  // namespace

extern "C" const CuptiDouble cupti_double{callback, record};

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* subscriber, CUpti_CallbackFunc callback, void*) {
  if (state.subscriber != nullptr || std::getenv("DOUBLE_HELD") != nullptr) {
    return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  }
  state.subscriber = callback;
  *subscriber = reinterpret_cast<CUpti_SubscriberHandle>(&state);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle) {
  state.callbacks.clear();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid) {
  if (subscriber == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  if (enable != 0) state.callbacks.insert({domain, cbid});
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc) {
  state.has_clock = true;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  state.request = request;
  state.complete = complete;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  const bool is_configured =
      kind != CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER || state.migrations_configured;
  if (!state.has_clock || state.request == nullptr || !is_configured) return CUPTI_ERROR_NOT_READY;
  state.kinds.insert(kind);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityConfigureUnifiedMemoryCounter(CUpti_ActivityUnifiedMemoryCounterConfig*,
                                                       uint32_t) {
  if (!state.driver_is_ready) return CUPTI_ERROR_NOT_INITIALIZED;
  if (std::getenv("DOUBLE_NO_MIGRATIONS") != nullptr) return CUPTI_ERROR_UM_PROFILING_NOT_SUPPORTED;
  state.migrations_configured = true;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flag) {
  deliver();
  const char* dump = std::getenv("DOUBLE_REPLAY");
  if (dump != nullptr && flag == CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) replay(dump);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, uint32_t, size_t* dropped) {
  const char* count = std::exchange(state.dropped, nullptr);
  *dropped = count == nullptr ? 0 : std::stoul(count);
  return CUPTI_SUCCESS;
}
