#include "aggregate/tables/code_index.h"

#include <fmt/core.h>

#include "aggregate/merge/quality_columns.h"

namespace nestprof::aggregate {

std::string SourceLoop::place() const {
  if (!line) return address ? fmt::format("{:#x}", address->value) : "[unknown]";
  return fmt::format("{}:{}", std::filesystem::path(file).filename().string(), *line);
}

CodeIndex::CodeIndex(const db::Database& database) {
  db::Statement select = database.query(
      "SELECT scope.id, parent_id, function_id, depth, module_id, module.name, scope.name, "
      "address, source_file.path, line_first, line_last, compile_options, irreducible, "
      "vector_ratio, vector_bits, source_loop_id FROM scope "
      "LEFT JOIN module ON module.id = module_id "
      "LEFT JOIN source_file ON source_file.id = file_id ORDER BY scope.id");
  for (Scope s; select.next(s.id, s.parent, s.function, s.depth, s.module_id, s.module, s.name,
                            s.address, s.file, s.line_first, s.line_last, s.compile_options,
                            s.irreducible, s.vector_ratio, s.vector_bits, s.source_loop);) {
    Scope& scope = scopes[s.id] = s;
    scope.function_name = scopes.at(s.function).name;
    if (s.parent) scopes.at(*s.parent).children.push_back(s.id);
  }
  for (auto& [id, quality] : read_qualities(database)) scopes.at(id).quality = std::move(quality);

  select = database.query(
      "SELECT source_loop.id, module.name, function, source_file.path, line, line_exact, address "
      "FROM source_loop JOIN module ON module.id = module_id "
      "LEFT JOIN source_file ON source_file.id = file_id");
  for (SourceLoop l;
       select.next(l.id, l.module, l.function, l.file, l.line, l.line_exact, l.address);) {
    source_loops[l.id] = l;
  }

  select = database.query(
      "SELECT id, scope_id, category_id, caller_id FROM context WHERE scope_id IS NOT NULL");
  db::ContextId id{};
  for (Leaf leaf; select.next(id, leaf.scope, leaf.category, leaf.caller);) leaves[id] = leaf;
}

}  // namespace nestprof::aggregate
