#pragma once

#include "aggregate/page/page.h"
#include "aggregate/tables/tables.h"

namespace nestprof::page {

// `selection.loop` narrows nothing here: the page opens at that loop.
Page prepare(const db::Profile& profile, const aggregate::Selection& selection = {});

}  // namespace nestprof::page
