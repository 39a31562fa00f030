#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>

#include "inject/accounts/account.h"
#include "inject/accounts/event.h"

// What libnestprof.so offers to its own hooks and to its plug-ins. Any thread may call these. They
// leave errno alone, and do nothing in a process that is not profiled.
namespace nestprof::inject {

// Equal keys of one kind are one account.
struct AccountKey {
  std::span<const void* const> sites;  // return addresses, innermost first
  std::initializer_list<std::string_view> texts;
  std::int64_t variant = 0;
  std::int32_t tid = 0;  // for an account of one thread
};

// On CLOCK_MONOTONIC, in nanoseconds.
struct Interval {
  std::int64_t start;
  std::int64_t end;
};

struct Services {
  // Lock-free once the first has been opened. Null if the ledger is full, which counts as one
  // dropped event. After a fork, counters from before may still be written but lead nowhere.
  void* (*account)(wire::AccountKind kind, std::size_t bytes, const AccountKey& key);

  // A line for the report, with cause and remedy. Equal ones are shown once.
  void (*notice)(std::string_view kind, std::string_view message);

  // Says that this process can see a GPU, and when it kept it busy. Call it without intervals for
  // each GPU before any work starts: samples are matched with intervals from then on.
  void (*gpu_activity)(std::string_view uuid, std::string_view name,
                       std::span<const Interval> busy);

  // Whether single events are wanted. It is known once an account has been opened.
  bool (*is_tracing)();

  // Lock-free, and does nothing unless they are. An event without an account counts as dropped.
  void (*trace)(const void* account, const wire::Event& event);

  template <typename Layout>
  Layout* open(const AccountKey& key) const {
    return static_cast<Layout*>(account(Layout::kKind, sizeof(Layout), key));
  }
};

// A plug-in finds this with dlsym(RTLD_DEFAULT, kServicesSymbol), which fails without the preload.
extern "C" [[gnu::visibility("default")]] const Services nestprof_services;
inline constexpr const char* kServicesSymbol = "nestprof_services";

}  // namespace nestprof::inject
