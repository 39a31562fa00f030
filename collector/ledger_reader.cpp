#include "collector/ledger_reader.h"

#include <sys/stat.h>

#include <algorithm>

#include "collector/account_sums.h"

namespace nestprof::collector {

using wire::Ledger;

std::unique_ptr<LedgerReader> LedgerReader::open(const Descriptor& file) {
  struct stat status {};
  if (fstat(file.get(), &status) != 0) return nullptr;
  const bool is_traced = status.st_size == sizeof(wire::TracedLedger);
  if (!is_traced && status.st_size != sizeof(Ledger)) return nullptr;
  auto reader = std::make_unique<LedgerReader>();
  reader->memory_ = map_shared(file.get(), status.st_size);
  if (!reader->memory_) return nullptr;
  if (is_traced) {
    reader->trace_ = std::make_unique<TraceReader>(
        *reinterpret_cast<wire::TracedLedger*>(reader->memory_.get()));
  }
  return reader;
}

void LedgerReader::find_new(const Identify& identify) {
  const std::uint32_t count = std::min(ledger().account_count.load(), Ledger::kMaxAccounts);
  while (next_position_ < count) unread_.push_back(next_position_++);
  std::erase_if(unread_, [&](std::uint32_t position) {
    const std::size_t reference = ledger().in_order[position].load(std::memory_order_acquire);
    if (reference == 0) return false;
    // The program may have written anywhere.
    if (reference - 1 + sizeof(wire::AccountHeader) > Ledger::kRoomBytes) return true;
    wire::AccountHeader& account = ledger().account(reference);
    if (reference - 1 + account.size() > Ledger::kRoomBytes) return true;

    if (trace_) {
      const auto* counters = reinterpret_cast<const std::byte*>(account.counters());
      by_counters_[counters - ledger().room.data()] = known_.size();
    }
    Known& known = known_.emplace_back(Known{account.counters()});
    known.row.kind = static_cast<int>(account.kind);
    known.row.variant = account.variant;
    known.row.texts.assign(account.texts(), account.text_bytes);
    known.row.counters.resize(account.counter_count);
    known.seen.resize(account.counter_count);
    // One that exists only in a pause is never written.
    known.has_changed = pausable_counters(account.kind).empty();
    identify(known.row, account.tid, {account.sites(), account.site_count});
    return true;
  });
}

const db::part::Account* LedgerReader::account_of_event(std::uint64_t account) {
  const auto found = by_counters_.find(account);
  if (found == by_counters_.end()) return nullptr;
  Known& known = known_[found->second];
  known.has_changed = true;
  return &known.row;
}

void LedgerReader::look(Known& known) const {
  const auto pausable = pausable_counters(static_cast<wire::AccountKind>(known.row.kind));
  const bool is_left_out = is_paused_ && !pausable.empty();
  for (std::size_t i = 0; i < known.seen.size(); ++i) {
    const std::int64_t value = known.counters[i].get();
    const std::int64_t change = value - std::exchange(known.seen[i], value);
    if (change == 0 || (is_left_out && std::ranges::count(pausable, i) > 0)) continue;
    known.row.counters[i] += change;
    known.has_changed |= !is_left_out;
  }
}

void LedgerReader::set_paused(bool paused) {
  for (Known& known : known_) look(known);
  is_paused_ = paused;
}

void LedgerReader::take(std::vector<db::part::Account>& rows) {
  for (Known& known : known_) {
    look(known);
    if (std::exchange(known.has_changed, false)) rows.push_back(known.row);
  }
}

}  // namespace nestprof::collector
