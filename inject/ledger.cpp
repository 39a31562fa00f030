#include "inject/ledger.h"

#include <algorithm>
#include <cstring>

namespace nestprof::inject {
namespace {

using wire::AccountHeader;
using wire::Ledger;

// Keeps the accounts of different threads out of each other's cache lines.
constexpr std::size_t kAlignment = 64;

std::uint64_t mix(std::uint64_t state, std::uint64_t word) {
  state = (state ^ word) * 0x9e3779b97f4a7c15;
  return state ^ (state >> 32);
}

std::uint64_t hash_of(wire::AccountKind kind, const AccountKey& key) {
  std::uint64_t state = mix(mix(static_cast<std::uint64_t>(kind), key.variant), key.tid);
  for (const void* site : key.sites) state = mix(state, reinterpret_cast<std::uintptr_t>(site));
  for (const std::string_view text : key.texts) {
    for (const char c : text) state = state * 31 + static_cast<unsigned char>(c);
    state = mix(state, text.size());
  }
  return state;
}

AccountHeader header_for(wire::AccountKind kind, std::size_t bytes, const AccountKey& key) {
  std::size_t text_bytes = 0;
  for (const std::string_view text : key.texts) text_bytes += text.size() + 1;
  return {kind,
          key.tid,
          key.variant,
          static_cast<std::uint16_t>(key.sites.size()),
          static_cast<std::uint16_t>(bytes / sizeof(wire::Counter)),
          static_cast<std::uint32_t>(text_bytes)};
}

bool has_key(AccountHeader& account, const AccountHeader& wanted, const AccountKey& key) {
  if (std::memcmp(&account, &wanted, sizeof wanted) != 0) return false;
  for (std::size_t i = 0; i < key.sites.size(); ++i) {
    if (account.sites()[i] != reinterpret_cast<std::uintptr_t>(key.sites[i])) return false;
  }
  const char* stored = account.texts();
  return std::all_of(key.texts.begin(), key.texts.end(), [&](std::string_view text) {
    const bool same = std::string_view(stored, text.size()) == text && stored[text.size()] == '\0';
    stored += text.size() + 1;
    return same;
  });
}

// Returns a reference to an account that nobody can see yet, or 0.
std::uint32_t write_account(Ledger& ledger, const AccountHeader& header, const AccountKey& key) {
  const std::size_t size = (header.size() + kAlignment - 1) / kAlignment * kAlignment;
  std::uint32_t offset = ledger.used_bytes.load(std::memory_order_relaxed);
  do {
    if (size > Ledger::kRoomBytes - offset) return 0;
  } while (!ledger.used_bytes.compare_exchange_weak(offset, offset + size));

  AccountHeader& account = ledger.account(offset + 1);
  account = header;
  for (std::size_t i = 0; i < key.sites.size(); ++i) {
    account.sites()[i] = reinterpret_cast<std::uintptr_t>(key.sites[i]);
  }
  char* stored = account.texts();
  for (const std::string_view text : key.texts)
    stored = std::copy(text.begin(), text.end(), stored) + 1;
  return offset + 1;
}

}  // namespace

void* find_account(Ledger& ledger, wire::AccountKind kind, std::size_t bytes,
                   const AccountKey& key) {
  const AccountHeader wanted = header_for(kind, bytes, key);
  std::uint32_t own = 0;
  // The table is never more than about half full, so a free slot ends the search.
  for (std::uint64_t slot = hash_of(kind, key);; ++slot) {
    auto& entry = ledger.by_hash[slot % ledger.by_hash.size()];
    std::uint32_t reference = entry.load(std::memory_order_acquire);
    if (reference == 0) {
      if (ledger.account_count.load(std::memory_order_relaxed) >= Ledger::kMaxAccounts) break;
      if (own == 0) own = write_account(ledger, wanted, key);
      if (own == 0) break;
      if (entry.compare_exchange_strong(reference, own, std::memory_order_acq_rel)) {
        const std::uint32_t position = ledger.account_count.fetch_add(1);
        if (position >= Ledger::kMaxAccounts) break;
        ledger.in_order[position].store(own, std::memory_order_release);
        return ledger.account(own).counters();
      }
    }
    AccountHeader& account = ledger.account(reference);
    if (has_key(account, wanted, key)) return account.counters();
  }
  ledger.dropped.fetch_add(1, std::memory_order_relaxed);
  return nullptr;
}

}  // namespace nestprof::inject
