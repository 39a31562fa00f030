#pragma once

#include <cupti.h>

// How the stand-in runtime tells the stand-in CUPTI what happened.
struct CuptiDouble {
  void (*callback)(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);
  void (*record)(const void* record, std::size_t size);
};
