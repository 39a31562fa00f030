#include "inject/vendor_offload/target_events.h"

#include <atomic>

#include "inject/keep_errno.h"
#include "inject/lifecycle.h"
#include "inject/ompt/tool.h"
#include "inject/services.h"

namespace nestprof::inject {
namespace offload {
namespace {

using ompt::Data;
using ompt::DataOperation;
using ompt::Endpoint;

constinit thread_local TargetCall* this_threads_call = nullptr;
constinit thread_local std::int64_t operation_start = 0;

void explain_silence() {
  static std::atomic<bool> explained;
  if (ompt::standing() == ompt::Standing::kYielded || explained.exchange(true)) return;
  nestprof_services.notice(
      "target-unmeasured",
      ompt::standing() == ompt::Standing::kActive
          ? "The data table lacks OpenMP target directives on which the runtime reported nothing. "
            "Either they ran on the host, or libomptarget has no OMPT: that takes LLVM 17 or "
            "later, "
            "and before LLVM 19 the folder of libomp.so in LD_LIBRARY_PATH."
          : "The data table lacks the OpenMP target directives, because the runtime did not offer "
            "OMPT. Unset OMP_TOOL, and link or preload no other OMPT tool.");
}

void on_target(int /*kind*/, Endpoint endpoint, int /*device*/, Data*, Data*, Data*, const void*) {
  TargetCall* const call = this_threads_call;
  if (endpoint == Endpoint::kEnd || call == nullptr || call->has_begun()) return;
  const KeepErrno keep;
  call->begin();
}

void on_data_operation(Endpoint endpoint, Data*, Data*, std::uint64_t*, DataOperation operation,
                       void* source, int source_device, void* destination, int destination_device,
                       std::size_t bytes, const void*) {
  const KeepErrno keep;
  const Range from{source_device, address_of(source), bytes};
  const Range to{destination_device, address_of(destination), bytes};
  if (operation == DataOperation::kDelete || operation == DataOperation::kDeleteAsync) {
    // Before another thread can be given that memory. After `nowait`, this comes outside any call.
    if (endpoint != Endpoint::kEnd) remove_mapping({from.space, from.begin});
    return;
  }

  TargetCall* const call = this_threads_call;
  if (call == nullptr || !call->has_begun()) return;
  if (endpoint != Endpoint::kEnd) operation_start = now_nanoseconds();
  if (endpoint == Endpoint::kBegin) return;
  const std::int64_t time = now_nanoseconds() - operation_start;
  switch (operation) {
    case DataOperation::kAllocate:
    case DataOperation::kAllocateAsync:
      if (destination != nullptr) call->allocated({to.space, from.begin, bytes}, to, time);
      break;
    case DataOperation::kToDevice:
    case DataOperation::kToDeviceAsync:
      call->copied(Direction::kToDevice, {to.space, from.begin, bytes}, to, time);
      break;
    case DataOperation::kFromDevice:
    case DataOperation::kFromDeviceAsync:
      call->copied(Direction::kToHost, {from.space, to.begin, bytes}, from, time);
      break;
    default:
      break;
  }
}

}  // namespace

WatchedCall::WatchedCall(const TargetDirective& directive) : call_(directive) {
  if (this_threads_call == nullptr && is_profiling()) this_threads_call = &call_;
}

WatchedCall::~WatchedCall() {
  if (this_threads_call != &call_) return;
  this_threads_call = nullptr;
  if (!call_.has_begun()) explain_silence();
}

TargetCall* current_call() { return this_threads_call; }

}  // namespace offload

void ompt::watch_targets(const Runtime& runtime) {
  runtime.on<TargetCallback>(Event::kTarget, offload::on_target);
  runtime.on<DataOperationCallback>(Event::kTargetDataOperation, offload::on_data_operation);
}

}  // namespace nestprof::inject
