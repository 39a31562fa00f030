#pragma once

#include <string>
#include <unordered_map>

#include "aggregate/binary/quality.h"
#include "db/profile/ids.h"
#include "db/sqlite.h"

// A loop's quality in the columns of `scope`, and back.
namespace nestprof::aggregate {

std::string causes_text(const binary::Quality& quality);   // "call, early exit"
std::string callees_text(const binary::Quality& quality);  // "exp; f<1, 2>"

void write_quality(const db::Database& database, db::ScopeId loop, const binary::Quality& quality);
std::unordered_map<db::ScopeId, binary::Quality> read_qualities(const db::Database& database);

}  // namespace nestprof::aggregate
