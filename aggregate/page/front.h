#pragma once

#include "aggregate/page/links.h"
#include "aggregate/page/page.h"

namespace nestprof::page {

Front front_of(const aggregate::Analysis& analysis, const Links& links);

}  // namespace nestprof::page
