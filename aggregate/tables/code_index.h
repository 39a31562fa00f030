#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "aggregate/binary/quality.h"
#include "db/profile/ids.h"
#include "db/sqlite.h"

namespace nestprof::aggregate {

// A function or a machine-code loop. An empty string is unknown.
struct Scope {
  db::ScopeId id{};
  std::optional<db::ScopeId> parent;
  db::ScopeId function{};
  int depth = 0;
  std::optional<db::ModuleId> module_id;  // empty for [kernel] and [unsampled]
  std::string module;
  std::string name;
  std::string function_name;
  std::optional<Address> address;
  std::string file;
  std::optional<int> line_first;
  std::optional<int> line_last;
  std::string compile_options;
  std::optional<bool> irreducible;
  std::optional<double> vector_ratio;
  std::optional<int> vector_bits;
  std::optional<binary::Quality> quality;  // loops only
  std::optional<db::SourceLoopId> source_loop;
  std::vector<db::ScopeId> children;
};

struct SourceLoop {
  db::SourceLoopId id{};
  std::string module;
  std::string function;
  std::string file;
  std::optional<int> line;
  bool line_exact = false;
  std::optional<Address> address;

  std::string place() const;  // "solver.c:12", or "0x11a0" without a line
};

// What a sample's stack comes to.
struct Leaf {
  db::ScopeId scope{};
  db::Category category{};
  std::optional<db::ScopeId> caller;
};

// The code that a profile describes, for all its runs.
struct CodeIndex {
  explicit CodeIndex(const db::Database& database);

  std::unordered_map<db::ScopeId, Scope> scopes;
  std::unordered_map<db::SourceLoopId, SourceLoop> source_loops;
  std::unordered_map<db::ContextId, Leaf> leaves;
};

}  // namespace nestprof::aggregate
