#pragma once

#include "inject/gomp_offload/directive.h"
#include "inject/gomp_offload/repeat_counter.h"

namespace nestprof::inject::gomp {

// What is on one device. libgomp tells nobody what it copies, so this follows its reference counts
// (libgomp/target.c and oacc-mem.c) and writes the copies that result into the items' accounts.
class PresentTable {
 public:
  static constexpr std::size_t kMaxMappings = 1U << 20;

  // `declared` holds the variables that are on every device from the start.
  void apply(Directive& directive, const RangeMap<Range>& declared);

  // The end of a data or compute region.
  void end(Directive& directive);

  // Releases whatever its counts, as acc_shutdown does.
  void clear(Range range = kAllAddresses);

  bool is_descriptor(Range range) const;

  // True once a mapping found no room. What follows would be wrong.
  bool overflowed() const { return overflowed_; }

 private:
  struct Mapping : Range {
    std::int64_t references = 0;  // structured and dynamic together
    std::int64_t dynamic_references = 0;
    bool permanent = false;
    bool descriptor = false;
    bool unassociated = false;  // a descriptor that was sent without data behind it
    wire::DataClause* owner = nullptr;

    // OpenMP changes a count once in a directive, and keeps one for the members of a struct.
    std::uint64_t last_directive = 0;
    Mapping* first_member = nullptr;
    Mapping* next_member = nullptr;

    Mapping& counted() { return first_member != nullptr ? *first_member : *this; }
  };

  struct Attachment : Range {
    std::int64_t count = 0;
  };

  Mapping* find(Range range);
  Mapping* add(const Mapping& mapping);
  Mapping* create(Item& item);
  void remove(Mapping& mapping);
  void remove_unreferenced(std::span<Item> items);

  void start_directive(const Directive& directive);
  bool may_count(Mapping& counted) const;
  void hold(Item& item, Mapping& mapping);
  bool drop(Mapping& mapping, bool all);

  void map(std::span<Item> items);
  void map_data(Item& item);
  std::size_t map_descriptor(std::span<Item> items);
  void map_pointer(Item& item);
  void join_members(Item& previous, Item& member);
  void enter_openacc(std::span<Item> items);
  void enter_group(std::span<Item> group);
  void exit_openacc(Item& item);
  void exit_openmp(Item& item);
  void declare(Item& item);
  void update_openacc(std::span<Item> items);
  void update_openmp(Item& item);
  void attach(Item& item);
  void detach(Item& item);
  void copy_around_attachments(const Item& item, Direction direction, Range range) const;

  RangeMap<Mapping> mappings_;
  RangeMap<Attachment> attachments_;
  const RangeMap<Range>* declared_ = nullptr;
  std::uint64_t directive_ = 0;
  Model model_ = Model::kOpenAcc;
  bool overflowed_ = false;
};

}  // namespace nestprof::inject::gomp
