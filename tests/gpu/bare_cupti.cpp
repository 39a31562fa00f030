// The least that a tracer of CUDA calls, kernels and copies can do: ask CUPTI for their records,
// and count the kernels. The driver loads it by CUDA_INJECTION64_PATH. nestprof's cost per launch
// is measured against it.

#include <cupti.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace {

constexpr size_t kBufferBytes = 4 << 20;

std::atomic<long> kernels{0};

bool succeeded(CUptiResult result) {
  if (result == CUPTI_SUCCESS) return true;
  const char* name = "unknown error";
  cuptiGetResultString(result, &name);
  std::fprintf(stderr, "bare CUPTI client: %s\n", name);
  return false;
}

void CUPTIAPI lend_buffer(uint8_t** buffer, size_t* size, size_t* most_records) {
  *buffer = static_cast<uint8_t*>(std::malloc(kBufferBytes));
  *size = kBufferBytes;
  *most_records = 0;  // as many as fit
}

void CUPTIAPI read_buffer(CUcontext, uint32_t, uint8_t* buffer, size_t, size_t filled) {
  long count = 0;
  CUpti_Activity* record = nullptr;
  while (cuptiActivityGetNextRecord(buffer, filled, &record) == CUPTI_SUCCESS) {
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) ++count;
  }
  kernels += count;
  std::free(buffer);
}

void finish() {
  succeeded(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
  std::printf("traced_kernels %ld\n", kernels.load());
}

}  // namespace

extern "C" int InitializeInjection() {
  if (!succeeded(cuptiActivityRegisterCallbacks(lend_buffer, read_buffer))) return 1;
  for (const CUpti_ActivityKind kind :
       {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
        CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_DRIVER, CUPTI_ACTIVITY_KIND_RUNTIME}) {
    if (!succeeded(cuptiActivityEnable(kind))) return 1;
  }
  std::atexit(finish);
  return 1;
}
