#pragma once

#include "inject/gomp_offload/directive.h"
#include "inject/gomp_offload/present_table.h"

namespace nestprof::inject::gomp {

// Sets each item's `variable` and `parent`. Returns false if an item is of an unknown kind.
bool find_variables(Directive& directive, const PresentTable& table);

}  // namespace nestprof::inject::gomp
