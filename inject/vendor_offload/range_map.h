#pragma once

#include <search.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <optional>

namespace nestprof::inject::offload {

// Addresses in one of several spaces. An empty range stands for its first byte.
struct Range {
  std::int64_t space = 0;
  std::uintptr_t begin = 0;
  std::uintptr_t bytes = 0;

  std::uintptr_t end() const { return begin + std::max<std::uintptr_t>(bytes, 1); }
  bool holds(std::uintptr_t address) const { return address - begin < bytes; }
};

inline std::uintptr_t address_of(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

// Values by ranges that do not overlap, on libc's tree. It has no destructor, since the runtimes
// call us until the process is gone.
template <typename Value>
class RangeMap {
 public:
  struct Entry {
    Range range;
    Value value;
  };

  // Any entry that overlaps `range`.
  Entry* find(const Range& range) const {
    void* const node = tfind(&range, &root_, compare);
    return node == nullptr ? nullptr : *static_cast<Entry**>(node);
  }

  // Fails if it overlaps another, or if memory has run out.
  bool insert(const Range& range, const Value& value) {
    void* const memory = std::malloc(sizeof(Entry));
    if (memory == nullptr) return false;
    void* const node = tsearch(new (memory) Entry{range, value}, &root_, compare);
    if (node != nullptr && *static_cast<void**>(node) == memory) return true;
    std::free(memory);
    return false;
  }

  // Removes what `find` would give.
  std::optional<Entry> take(const Range& range) {
    Entry* const entry = find(range);
    if (entry == nullptr) return std::nullopt;
    const Entry taken = *entry;
    tdelete(&taken.range, &root_, compare);
    std::free(entry);
    return taken;
  }

 private:
  static int compare(const void* left, const void* right) {
    const auto& a = *static_cast<const Range*>(left);
    const auto& b = *static_cast<const Range*>(right);
    if (a.space != b.space) return a.space < b.space ? -1 : 1;
    return a.end() <= b.begin ? -1 : static_cast<int>(b.end() <= a.begin);
  }

  void* root_ = nullptr;
};

}  // namespace nestprof::inject::offload
