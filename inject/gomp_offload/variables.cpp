#include "inject/gomp_offload/variables.h"

#include <sys/uio.h>
#include <unistd.h>

#include <optional>

// GCC lists an allocatable as `data, descriptor, pointer`, an assumed-shape dummy as `data,
// pointer`, and a component as `struct, room for the descriptor, ..., data, descriptor, attach`.
namespace nestprof::inject::gomp {
namespace {

using enum MapKind;

// OpenMP passes floating-point scalars by address. The widest is a complex double. OpenACC passes
// every scalar as `copyin`, and only the source tells those from the ones that the user wrote.
constexpr std::size_t kWidestScalar = 16;

bool is_clause(const Item& item) {
  if (item.kind == kFirstPrivate) return item.size > kWidestScalar;
  return !is_any(item.kind, kByValue, kStruct, kDescriptor) && !is_pointer(item.kind);
}

Item* nearest_row_before(std::span<Item> items, std::size_t index) {
  while (index-- > 0) {
    if (items[index].has_row()) return &items[index];
  }
  return nullptr;
}

// Through the kernel, since GCC leaves the addresses unset for a compute region that uses none.
std::optional<std::uintptr_t> read_pointer(std::uintptr_t address) {
  std::uintptr_t value = 0;
  const iovec to = {&value, sizeof value};
  const iovec from = {reinterpret_cast<void*>(address), sizeof value};
  if (process_vm_readv(getpid(), &to, 1, &from, 1, 0) != sizeof value) return {};
  return value;
}

// An attach clause of its own looks like a section's attachment, but points elsewhere.
Item* section_behind(std::span<Item> items, std::size_t index) {
  const Item& pointer = items[index];
  Item* nearest = nearest_row_before(items, index);
  const auto target = nearest != nullptr ? read_pointer(pointer.address) : std::nullopt;
  if (!target) return nearest;
  while (index-- > 0) {
    Item& item = items[index];
    if (item.is_elements() && item.address == *target + pointer.size) return &item;
  }
  return nullptr;
}

void assign_pointer(std::span<Item> items, std::size_t index) {
  Item& pointer = items[index];
  if (!is_attachment(pointer.kind)) {
    pointer.variable = nearest_row_before(items, index);
    return;
  }
  Item* section = section_behind(items, index);
  pointer.variable = section != nullptr ? section : &pointer;
}

// A descriptor begins with its pointer, and so does the room that is made for either in a struct.
void assign_storage(std::span<Item> items, const Item& pointer) {
  std::size_t size = sizeof(void*);
  for (Item& item : items) {
    if (item.kind != kDescriptor || item.address != pointer.address) continue;
    if (item.variable == nullptr) item.variable = pointer.variable;
    size = item.size;
  }
  for (Item& item : items) {
    if (is_any(item.kind, kAlloc, kRelease, kDelete) && item.has_row() &&
        item.address == pointer.address && item.size == size) {
      item.variable = pointer.variable;
    }
  }
}

// `target exit data` lists a descriptor like any variable.
void assign_released_descriptors(std::span<Item> items, const PresentTable& table) {
  for (std::size_t i = 0; i < items.size(); ++i) {
    Item& item = items[i];
    if (is_any(item.kind, kRelease, kDelete) && table.is_descriptor(item.range())) {
      item.variable = nearest_row_before(items, i);
    }
  }
}

void assign_members(std::span<Item> items, std::size_t index) {
  const std::size_t count = std::min(items[index].size, items.size() - index - 1);
  for (Item& member : items.subspan(index + 1, count)) {
    member.parent = items[index].address;
    if (member.variable != nullptr) member.variable->parent = member.parent;
  }
}

}  // namespace

bool find_variables(Directive& directive, const PresentTable& table) {
  const std::span<Item> items = directive.items;
  bool all_known = true;
  for (Item& item : items) {
    if (!is_clause(item)) continue;
    if (clause_name(directive.model, directive.operation, item.kind).empty()) {
      all_known = false;
    } else {
      item.variable = &item;
    }
  }
  if (directive.model == Model::kOpenMp && directive.operation == Operation::kExit) {
    assign_released_descriptors(items, table);
  }
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (!is_pointer(items[i].kind)) continue;
    assign_pointer(items, i);
    assign_storage(items, items[i]);
  }
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (items[i].kind == kStruct) assign_members(items, i);
    if (items[i].kind == kDescriptor && items[i].variable == nullptr) {
      items[i].variable = nearest_row_before(items, i);
    }
  }
  return all_known;
}

}  // namespace nestprof::inject::gomp
