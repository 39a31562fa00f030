#include <fmt/core.h>

#include "aggregate/binary/variables.h"
#include "aggregate/data/directive.h"
#include "aggregate/data/naming.h"
#include "aggregate/data/temporaries.h"
#include "aggregate/merge/accounts.h"

namespace nestprof::aggregate {
namespace {

using wire::DataClause;

data::Mapped read(const Account& account) {
  const auto figures = account.as<DataClause>();
  const std::string_view written = account.text(DataClause::kVariable);
  const bool is_implicit = !account.text(DataClause::kImplicit).empty();
  return {{.file = std::string(account.text(DataClause::kFile)),
           .line = static_cast<int>(figures.line.value),
           .directive = std::string(account.text(DataClause::kDirective)),
           .clause = std::string(account.text(DataClause::kClause)),
           .variable = data::without_subscripts(written),
           .section = std::string(written),
           .implicit = is_implicit ? std::optional(true) : std::nullopt},
          figures,
          account.row->variant};
}

std::string site_of(const Location* call) {
  if (call == nullptr) return "";
  const auto& binary = call->module->binary;
  const binary::Function* function = binary ? binary->function_at(call->address) : nullptr;
  if (function == nullptr || call->address < function->entry) {
    return fmt::format("{}+{:#x}", call->module->name, call->address.value);
  }
  return fmt::format("{}+{:#x}", function->name, call->address - function->entry);
}

}  // namespace

void import_data_clauses(const db::Database& database, Code& code,
                         std::span<const Account> accounts) {
  std::map<std::pair<db::ProcessId, const Location*>, std::vector<data::Mapped>> by_call;
  for (const Account& account : accounts) {
    if (!account.is<DataClause>()) continue;
    const Location* call = account.sites.empty() ? nullptr : account.sites.front();
    by_call[{account.process, call}].push_back(read(account));
  }

  db::Statement insert = database.prepare(
      "INSERT INTO data_clause VALUES (?, ?, nullif(?, 0), nullif(?, ''), nullif(?, ''), "
      "nullif(?, ''), ?, nullif(?, ''), ?, ?, ?, nullif(max(?, -1), -1), ?, ?, ?, nullif(?, 0), ?, "
      "?, ?, ?, ?, ?, NULL)");
  for (auto& [key, variables] : by_call) {
    const auto& [process, call] = key;
    if (call != nullptr && call->module->binary) {
      data::complete_labels(*call->module->binary, call->address, variables);
      if (call->module->binary->variables().is_fortran(call->address))
        data::fold_temporaries(variables);
    }
    for (const auto& [label, f, place] : variables) {
      insert.run(process, code.sources.file(label.file), label.line,
                 label.line > 0 ? "" : site_of(call), label.directive, label.clause,
                 label.variable.empty() ? fmt::format("#{}", place + 1) : label.variable,
                 label.section, label.implicit, f.simulated.value != 0, f.calls.value,
                 f.bytes_requested.value, f.bytes_to_device.value, f.bytes_to_host.value,
                 f.bytes_overhead.value, f.nanoseconds.value, f.copies.value, f.allocations.value,
                 f.most_repeats.value, f.bytes_repeated.value, f.live_mappings.value,
                 f.live_bytes.value);
    }
  }
}

}  // namespace nestprof::aggregate
