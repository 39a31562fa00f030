#include "inject/vendor_offload/tally.h"

#include <ctime>

#include "inject/services.h"
#include "inject/vendor_offload/locked.h"

namespace nestprof::inject::offload {
namespace {

// How often each range was copied. Memory is bounded, so among very many ranges the rarest are
// forgotten, and repeats are then too few, never too many.
class Repeats {
 public:
  std::int64_t count(const DataClause& account, Direction direction, const Range& host) {
    if (slots_ == nullptr) slots_ = static_cast<Slot*>(std::calloc(kSlots + kWays, sizeof(Slot)));
    if (slots_ == nullptr) return 1;
    const Key key{&account, host.begin, host.bytes, static_cast<int>(host.space), direction};
    const std::uint64_t hash = ((address_of(&account) * kMixer ^ host.begin) * kMixer) >> 32;
    Slot* const first = slots_ + hash % kSlots;
    Slot* rarest = first;
    for (Slot* slot = first; slot != first + kWays; ++slot) {
      if (slot->key == key) return ++slot->count;
      if (slot->count < rarest->count) rarest = slot;
    }
    *rarest = {key, 1};
    return 1;
  }

 private:
  static constexpr std::size_t kSlots = 1 << 15;
  static constexpr std::size_t kWays = 16;
  static constexpr std::uint64_t kMixer = 0x9e3779b97f4a7c15;

  struct Key {
    const DataClause* account;
    std::uintptr_t begin;
    std::uintptr_t bytes;
    int device;
    Direction direction;

    bool operator==(const Key&) const = default;
  };

  struct Slot {
    Key key;
    std::int64_t count;
  };

  Slot* slots_ = nullptr;
};

using Mappings = RangeMap<Mapping>;

void count_live(const Mapping& mapping, int change) {
  if (mapping.owner == nullptr) return;
  mapping.owner->live_mappings.add(change);
  mapping.owner->live_bytes.add(change * mapping.live_bytes);
}

}  // namespace

DataClause* open_account(const Label& label) {
  // The line is a last text as well, or two directives of one file could share an account.
  std::array<char, 10> digits{};
  std::size_t length = 0;
  for (int rest = label.line; rest > 0; rest /= 10) {
    digits[digits.size() - ++length] = static_cast<char>('0' + rest % 10);
  }
  const std::string_view line(digits.data() + digits.size() - length, length);
  auto* const account = nestprof_services.open<DataClause>(
      {.sites = {&label.site, label.site == nullptr ? 0U : 1U},
       .texts = {label.directive, label.clause, label.variable, label.file, line},
       .variant = label.place});
  if (account != nullptr) account->line.set(label.line);
  return account;
}

void count_copy(DataClause& account, Direction direction, const Range& host) {
  const auto bytes = static_cast<std::int64_t>(host.bytes);
  (direction == Direction::kToDevice ? account.bytes_to_device : account.bytes_to_host).add(bytes);
  account.copies.add(1);
  const std::int64_t times = Locked<Repeats>()->count(account, direction, host);
  account.most_repeats.raise_to(times);
  if (times > 1) account.bytes_repeated.add(bytes);
}

void add_mapping(const Range& range, const Mapping& mapping) {
  const Locked<Mappings> mappings;
  // What lay here was released, though we were not told, or not yet.
  while (const auto stale = mappings->take(range)) count_live(stale->value, -1);
  if (mappings->insert(range, mapping)) count_live(mapping, 1);
}

void remove_mapping(const Range& range) {
  if (const auto entry = Locked<Mappings>()->take(range)) count_live(entry->value, -1);
}

std::optional<Mappings::Entry> find_mapping(const Range& range) {
  const Locked<Mappings> mappings;
  const Mappings::Entry* const entry = mappings->find(range);
  if (entry == nullptr) return std::nullopt;
  return *entry;
}

std::int64_t now_nanoseconds() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

}  // namespace nestprof::inject::offload
