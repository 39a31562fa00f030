#pragma once

#include <cupti.h>

#include <string>

namespace nestprof::cuda {

// The functions of a CUPTI that was found at run time. All exist in CUDA 12. It is never
// unloaded.
struct Cupti {
  // Throws a std::runtime_error with cause and remedy.
  Cupti();

  std::string describe(CUptiResult result) const;

  std::string path;
  decltype(&cuptiSubscribe) subscribe;
  decltype(&cuptiUnsubscribe) unsubscribe;
  decltype(&cuptiEnableCallback) enable_callback;
  decltype(&cuptiGetCallbackName) callback_name;
  decltype(&cuptiGetResultString) result_string;
  decltype(&cuptiActivityRegisterTimestampCallback) register_clock;
  decltype(&cuptiActivityRegisterCallbacks) register_buffers;
  decltype(&cuptiActivityEnable) enable;
  decltype(&cuptiActivityConfigureUnifiedMemoryCounter) configure_migrations;
  decltype(&cuptiActivityFlushAll) flush;
  decltype(&cuptiActivityGetNextRecord) next_record;
  decltype(&cuptiActivityGetNumDroppedRecords) dropped_records;
};

}  // namespace nestprof::cuda
