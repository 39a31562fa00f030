#pragma once

#include <functional>
#include <vector>

#include "aggregate/binary/elf/unwind_table.h"
#include "aggregate/binary/flow/graph.h"
#include "aggregate/binary/flow/instruction.h"

namespace nestprof::binary {

// The control flow of one function. Node `n` is the instruction `code[n]`.
struct FlowGraph {
  std::vector<Instruction> code;  // by address
  Graph graph;
  Node entry = 0;

  // The instruction that holds `address`.
  std::optional<Node> node_at(Address address) const;
  std::vector<AddressRange> ranges_of(const std::vector<Node>& nodes) const;  // given in order
  std::vector<Node> unreached() const;                                        // padding aside

  // What a register holds on every path to `node`, if that is a constant.
  std::optional<std::uint64_t> constant_before(Node node, std::uint8_t name, int depth = 0) const;
};

// Says whether the call `code[index]` can return.
using CallReturns = std::function<bool(const std::vector<Instruction>& code, std::size_t index)>;

FlowGraph build_flow_graph(const ElfFile& elf, const UnwindTable& unwind, const Function& function,
                           const CallReturns& call_returns);

}  // namespace nestprof::binary
