#pragma once

#include <cstddef>

#include "aggregate/tables/topic.h"

namespace nestprof::aggregate {

// Every topic's, by falling gain. With a root, those about it.
Table findings_table(const Analysis& analysis);

// The first few of the last run, as sentences.
std::vector<std::string> finding_lines(const Analysis& analysis, std::size_t most);

}  // namespace nestprof::aggregate
