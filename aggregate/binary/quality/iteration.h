#pragma once

#include <compare>
#include <map>
#include <optional>
#include <vector>

#include "aggregate/binary/quality/body.h"

namespace nestprof::binary {

// The values of one iteration of an innermost loop, and what each is made from. A place in memory
// whose address never changes is followed like a register, so spills hide nothing.
class Iteration {
 public:
  using Id = std::size_t;

  // A sum of values, each times a factor, and a constant. It wraps around as registers do.
  struct Linear {
    std::map<Id, std::uint64_t> terms;
    std::uint64_t constant = 0;

    void add(const Linear& other, std::uint64_t factor);
    friend bool operator==(const Linear&, const Linear&) = default;
  };

  enum class Source : std::uint8_t {
    kEntry,   // what a register or a fixed place holds when the iteration starts
    kJoin,    // one of its inputs, by the path taken
    kLoad,    // its inputs form the address
    kResult,  // of an instruction; a branch and a store have one too
    kUnknown,
  };

  struct Value {
    Source source = Source::kUnknown;
    Node node = 0;           // of a load or a result
    std::vector<Id> inputs;  // earlier ones; a result's are beside its operation's `reads`
    Linear linear;           // itself alone, unless it is known as a sum of others
    std::optional<Id> next;  // of an entry that changes: what the next iteration starts with
    bool in_memory = false;  // of an entry
    bool invariant = false;
    bool loaded = false;  // it depends on a load, in this iteration, from an address that changes
  };

  // A load or a store, other than at a fixed place.
  struct Reference {
    Node node = 0;
    Id value = 0;
    bool stores = false;
    int bytes = 0;  // 0 if unknown
    Linear address;
  };

  // How a value changes from one iteration to the next.
  struct Step {
    enum class Kind : std::uint8_t { kConstant, kInvariant, kIrregular };
    Kind kind = Kind::kConstant;
    std::int64_t amount = 0;  // if constant

    bool is_zero() const { return kind == Kind::kConstant && amount == 0; }
  };

  Iteration(const Body& body, const StackFrame& frame);

  const std::vector<Value>& values() const { return values_; }
  const std::vector<Reference>& references() const { return references_; }
  Step step(const Linear& linear, int depth = 0) const;
  bool is_stack_base(Id entry) const;

 private:
  using State = std::map<Location, Id>;  // what has been written; fixed places follow kLocations

  std::vector<Node> in_order() const;
  Id make(Value value);
  Id read(const State& state, Location location);
  State join(const std::vector<State>& states);
  Linear evaluate(const State& state, const Sum& sum);
  std::optional<Location> fixed_place(const Access& access, const Linear& address);
  Id load(const State& state, Node node, const Linear& address);
  void store(State& state, Node node, const Linear& address, Id value);
  void copy_pair(State& state, Node node, Linear address);
  void compute(State& state, Node node, const Linear& address);
  void execute(State& state, Node node);
  void classify();
  Step step_of(Id id, int depth) const;

  const Body& body_;
  const StackFrame& frame_;
  std::vector<bool> written_;  // by register
  std::vector<Value> values_;
  std::vector<Reference> references_;
  std::map<Location, Id> entries_;
  std::map<std::pair<std::map<Id, std::uint64_t>, std::uint64_t>, Location> places_;
};

}  // namespace nestprof::binary
