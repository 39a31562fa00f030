#pragma once

#include <filesystem>

#include "aggregate/merge/stacks.h"
#include "db/part/records.h"

namespace nestprof::aggregate {

// Writes the rows that hang off `part`, whose own row exists. `run_folder` may hold kept binaries.
void import_part(const db::Database& database, Code& code, db::PartId part,
                 const db::part::Rows& rows, const std::filesystem::path& run_folder);

}  // namespace nestprof::aggregate
