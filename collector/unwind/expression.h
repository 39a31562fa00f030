#pragma once

#include <elfutils/libdw.h>

#include <optional>
#include <span>

#include "collector/unwind/sample.h"

namespace nestprof::collector {

// Evaluates a DWARF expression of the kinds found in call frame information, with memory read from
// the sample's stack. Empty if it reads beyond that, is malformed, or uses other operations.
std::optional<std::uint64_t> evaluate(std::span<const Dwarf_Op> operations,
                                      const wire::Registers& registers, std::uint64_t frame_address,
                                      const Sample& sample);

}  // namespace nestprof::collector
