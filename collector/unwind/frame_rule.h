#pragma once

#include <elfutils/libdw.h>

#include <optional>
#include <vector>

#include "collector/unwind/sample.h"

namespace nestprof::collector {

// How to get from the registers at one address to those of its caller.
class FrameRule {
 public:
  // Empty if the call frame information does not cover `address`.
  static std::optional<FrameRule> read(Dwarf_CFI* information, Address address);

  // Nothing called this code: it is where a process or thread starts.
  bool is_root() const { return is_root_; }

  // Its "caller" was interrupted by a signal, so has a program counter and no return address.
  bool is_signal_frame() const { return is_signal_frame_; }

  // Past the stretch of code that has this rule. Such a stretch lies within one function.
  Address end() const { return end_; }

  // Turns `registers` into the caller's. False if the sample's stack does not hold them.
  bool step(wire::Registers& registers, const Sample& sample) const;

 private:
  struct SavedRegister {
    int number;
    bool in_memory;  // the expression gives where the value is, not the value
    std::vector<Dwarf_Op> expression;
  };

  std::vector<Dwarf_Op> frame_address_;
  std::vector<SavedRegister> saved_;
  Address end_;
  int return_register_ = 0;
  bool is_root_ = false;
  bool is_signal_frame_ = false;
};

}  // namespace nestprof::collector
