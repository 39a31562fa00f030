#pragma once

#include "aggregate/table.h"
#include "aggregate/tables/measure.h"

namespace nestprof::aggregate {

Table summary_table(const Analysis& analysis);

// Each category's share of the CPU time.
Table categories_table(const Analysis& analysis);

// What a category is called in a sentence.
std::string_view meaning_of(db::Category category);

}  // namespace nestprof::aggregate
