#pragma once

#include <functional>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "collector/sampling/mapped_memory.h"
#include "collector/trace_reader.h"
#include "db/descriptor.h"
#include "db/part/records.h"
#include "inject/ledger_format.h"

namespace nestprof::collector {

// Copies the accounts of one process out of shared memory.
class LedgerReader {
 public:
  // Fills in a new account's id, process, thread and frame.
  using Identify = std::function<void(db::part::Account& row, pid_t tid,
                                      std::span<const std::uint64_t> return_addresses)>;

  // Null if `file` is no ledger.
  static std::unique_ptr<LedgerReader> open(const Descriptor& file);

  // Has to be called while the sites of the new accounts are still mapped.
  void find_new(const Identify& identify);

  // Adds the accounts that have changed since the last call.
  void take(std::vector<db::part::Account>& rows);

  // What is counted in a pause is left out, for the kinds that allow it. Call `find_new` first.
  void set_paused(bool paused);

  std::int64_t dropped() const { return ledger().dropped; }

  // Null without --trace.
  TraceReader* trace() { return trace_.get(); }

  // The account that an event names, which will be taken even if it has not changed. Null if it has
  // not been found yet.
  const db::part::Account* account_of_event(std::uint64_t account);

 private:
  struct Known {
    const wire::Counter* counters;
    db::part::Account row;
    std::vector<std::int64_t> seen;  // the counters at the last look
    bool has_changed = false;
  };

  void look(Known& known) const;

  wire::Ledger& ledger() const { return *reinterpret_cast<wire::Ledger*>(memory_.get()); }

  MappedMemory memory_{nullptr, {}};
  std::unique_ptr<TraceReader> trace_;
  std::vector<Known> known_;
  std::unordered_map<std::uint64_t, std::size_t> by_counters_;  // for `trace_`: into `known_`
  bool is_paused_ = false;
  std::uint32_t next_position_ = 0;
  std::vector<std::uint32_t> unread_;  // positions that were claimed but not yet filled
};

}  // namespace nestprof::collector
