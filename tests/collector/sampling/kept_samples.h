#pragma once

#include <vector>

#include "collector/sampling/source.h"

namespace nestprof::collector {

// Keeps all that a source gives it.
struct KeptSamples : SampleSink {
  void on_sample(const Sample& sample) override {
    registers.push_back(sample.registers);
    stacks.emplace_back(sample.stack.begin(), sample.stack.end());
    time += sample.time;
  }
  void on_lost(std::uint64_t samples) override { lost += samples; }
  void on_exec() override { execs_after.push_back(registers.size()); }

  std::vector<wire::Registers> registers;
  std::vector<std::vector<std::byte>> stacks;
  Duration time{};
  std::uint64_t lost = 0;
  std::vector<std::size_t> execs_after;  // how many samples came before each
};

}  // namespace nestprof::collector
