#include "aggregate/page/links.h"

#include "aggregate/page/cells.h"
#include "aggregate/page/page.h"

namespace nestprof::page {

Links::Links(const aggregate::Analysis& analysis) {
  for (const aggregate::Measured& measured : analysis.runs) {
    for (const auto& [id, times] : measured.scopes) {
      const aggregate::Scope& scope = analysis.code.scopes.at(id);
      const Hottest candidate{times.reach.sum, id};
      const auto offer = [&](Hottest& hottest) { hottest = std::max(hottest, candidate); };
      if (scope.depth == 0) offer(functions_[{scope.module, scope.name}]);
      if (!scope.source_loop) continue;
      offer(source_loops_[*scope.source_loop]);
      const aggregate::SourceLoop& loop = analysis.code.source_loops.at(*scope.source_loop);
      if (loop.line) offer(lines_[{loop.file, *loop.line}]);
    }
  }
}

void Links::add_to_source_loops(Table& table) const {
  add_data_column(table, kLinkKey, [&](const Row& row) {
    return find(source_loops_, db::SourceLoopId{std::stoll(row.identity)});
  });
}

void Links::add_to_functions(Table& table) const {
  const Cells module(table, "module");
  const Cells name(table, "name");
  add_data_column(table, kLinkKey, [&](const Row& row) {
    return find(functions_, {module.text(row), name.text(row)});
  });
}

void Links::add_to_calls(Table& table) const {
  const Cells kind(table, "kind");
  const Cells module(table, "module");
  const Cells name(table, "name");
  const Cells file(table, "file");
  const Cells line(table, "line");
  add_data_column(table, kLinkKey, [&](const Row& row) {
    return kind.text(row) == "loop" ? find(lines_, {file.text(row), line.integer(row)})
                                    : find(functions_, {module.text(row), name.text(row)});
  });
}

}  // namespace nestprof::page
