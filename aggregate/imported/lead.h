#pragma once

#include <string>

#include "aggregate/tables/measure.h"

namespace nestprof::aggregate::imported {

// Where an imported run came from, and what sort of figures it has.
std::string origin_sentence(const Analysis& analysis, const Measured& measured);

}  // namespace nestprof::aggregate::imported
