#pragma once

#include "aggregate/tables/topic.h"

// The totals that only an imported log has.
namespace nestprof::aggregate::data {

std::vector<Topic::Figure> logged_figures();
void add_logged_sentence(const Analysis& analysis, Document& document);

}  // namespace nestprof::aggregate::data
