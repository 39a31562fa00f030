#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace nestprof::db::log {

// Call stacks that were counted, with no clock behind them.
struct Stacks {
  struct Frame {
    std::string function;
    std::string file;
    std::optional<int> line;

    friend auto operator<=>(const Frame&, const Frame&) = default;
  };
  using Stack = std::vector<std::uint32_t>;  // indices into `frames`, innermost first

  struct Thread {
    std::map<Stack, std::int64_t> samples;
    Stack last;  // in the last state; empty if it had none there
  };

  std::vector<Frame> frames;
  std::map<int, Thread> threads;  // by the log's number for each
  std::int64_t states = 0;
};

}  // namespace nestprof::db::log
