#include "inject/services.h"

#include <pthread.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "inject/keep_errno.h"
#include "inject/ledger.h"
#include "inject/lifecycle.h"
#include "inject/next.h"
#include "inject/shared_memory.h"
#include "inject/trace.h"

namespace nestprof::inject {
namespace {

using wire::Kind;

std::atomic<wire::Ledger*> ledger;
std::atomic<wire::TracedLedger*> traced_ledger;  // the same memory, under --trace
pthread_once_t ledger_once = PTHREAD_ONCE_INIT;

void send(Kind kind, std::string_view first, std::string_view second,
          std::span<const Interval> rest) {
  const std::size_t size = first.size() + second.size() + 2 + rest.size_bytes();
  auto* text = static_cast<char*>(std::calloc(1, size));
  if (text == nullptr) return;
  char* end = std::copy(first.begin(), first.end(), text) + 1;
  end = std::copy(second.begin(), second.end(), end) + 1;
  if (!rest.empty()) std::memcpy(end, rest.data(), rest.size_bytes());
  ask_collector(kind, -1, {text, size});
  std::free(text);
}

void notice(std::string_view kind, std::string_view message) {
  const KeepErrno keep;
  start_process();
  send(Kind::kNotice, kind, message, {});
}

void gpu_activity(std::string_view uuid, std::string_view name, std::span<const Interval> busy) {
  const KeepErrno keep;
  constexpr std::size_t kPerMessage = (wire::kMaxTextBytes - 1024) / sizeof(Interval);
  do {
    const std::size_t count = std::min(busy.size(), kPerMessage);
    send(Kind::kGpuActivity, uuid, name, busy.first(count));
    busy = busy.subspan(count);
  } while (!busy.empty());
}

std::size_t ledger_bytes() {
  return wants_trace() ? sizeof(wire::TracedLedger) : sizeof(wire::Ledger);
}

void open_ledger() {
  const KeepErrno keep;
  start_process();
  if (!is_profiling()) return;
  void* memory = nullptr;
  const wire::RawDescriptor file(make_shared_memory("nestprof-ledger", ledger_bytes(), memory));
  if (file && ask_collector(Kind::kLedger, file.get(), {})) {
    if (wants_trace()) traced_ledger = static_cast<wire::TracedLedger*>(memory);
    ledger = static_cast<wire::Ledger*>(memory);
    return;
  }
  if (file) munmap(memory, ledger_bytes());
  notice("no-ledger",
         "OpenMP, OpenACC and CUDA events were not recorded, because 50 MB of shared memory (70 MB "
         "with --trace) could not be mapped. Raise `ulimit -f`, `-v` or `-n`.");
}

void* account(wire::AccountKind kind, std::size_t bytes, const AccountKey& key) {
  if (ledger.load(std::memory_order_acquire) == nullptr) pthread_once(&ledger_once, open_ledger);
  wire::Ledger* open = ledger.load(std::memory_order_acquire);
  return open == nullptr ? nullptr : find_account(*open, kind, bytes, key);
}

bool is_tracing() { return traced_ledger.load(std::memory_order_acquire) != nullptr; }

void trace(const void* counters, const wire::Event& event) {
  if (auto* open = traced_ledger.load(std::memory_order_acquire)) add_event(*open, counters, event);
}

}  // namespace

void forget_ledger() {
  traced_ledger = nullptr;
  // Hooks may hold counters of the parent's. Private memory in its place keeps those harmless.
  if (wire::Ledger* parents = ledger.exchange(nullptr)) {
    (void)mmap(parents, ledger_bytes(), PROT_READ | PROT_WRITE,
               MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  }
  ledger_once = PTHREAD_ONCE_INIT;
}

const Services nestprof_services = {account, notice, gpu_activity, is_tracing, trace};

}  // namespace nestprof::inject
