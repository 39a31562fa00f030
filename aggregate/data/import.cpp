#include <fmt/core.h>

#include "aggregate/data/naming.h"
#include "aggregate/merge/accounts.h"

namespace nestprof::aggregate {
namespace {

using wire::DataClause;

// `grid[i].cells[0:n]` is a section of `grid.cells`.
std::string without_subscripts(std::string_view text) {
  std::string name;
  int depth = 0;
  for (const char c : text) {
    if (c == '[' || (c == '(' && (depth > 0 || !name.empty()))) ++depth;
    if (depth == 0 && c != ' ') name += c;
    if (depth > 0 && (c == ']' || c == ')')) --depth;
  }
  return name;
}

data::Mapped read(const Account& account) {
  const auto figures = account.as<DataClause>();
  const std::string_view written = account.text(DataClause::kVariable);
  return {{.file = std::string(account.text(DataClause::kFile)),
           .line = static_cast<int>(figures.line.value),
           .directive = std::string(account.text(DataClause::kDirective)),
           .clause = std::string(account.text(DataClause::kClause)),
           .variable = without_subscripts(written),
           .section = std::string(written)},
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

void complete(const Location& call, std::span<data::Mapped> variables) {
  if (!call.module->binary) return;
  const auto frames = call.module->binary->source_frames(call.address);
  for (data::Mapped& variable : variables) {
    if (frames.empty() || variable.label.line > 0) continue;
    variable.label.file = frames.front().file;
    variable.label.line = frames.front().line;
  }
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
      "?, ?, ?, ?, ?)");
  for (auto& [key, variables] : by_call) {
    const auto& [process, call] = key;
    if (call != nullptr) complete(*call, variables);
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
