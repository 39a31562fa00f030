#include <fmt/core.h>

#include "aggregate/merge/accounts.h"
#include "aggregate/omp/places.h"
#include "inject/accounts/counters.h"

namespace nestprof::aggregate {
namespace {

using SiteSources = std::map<const Location*, binary::SourceFrame>;

// The directive of each region's call site, as the `omp` table has it.
SiteSources region_sources(std::span<const Account> accounts) {
  SiteSources sources;
  for (const auto& [account, place] : omp::find_places(accounts)) {
    if (account->row->variant == static_cast<std::int64_t>(wire::Construct::kParallel) &&
        !account->sites.empty()) {
      sources.emplace(account->sites.front(), place.source);
    }
  }
  return sources;
}

void import_regions(const db::Database& database, Code& code, std::span<const Account> accounts) {
  std::optional<SiteSources> sources;
  for (const Account& account : accounts) {
    if (!account.is<wire::EventCount>() || !account.thread || account.sites.empty()) continue;
    if (!sources) sources = region_sources(accounts);
    const Location& call = *account.sites.front();
    const binary::SourceFrame& source = (*sources)[&call];
    const std::optional<db::FileId> file = code.sources.file(source.file);
    std::optional<int> line;
    std::optional<std::string> site;
    if (file && source.line > 0) {
      line = source.line;
    } else {
      site = fmt::format("{} at {:#x}", call.function->name, call.address.value);
    }
    database.run("INSERT INTO region_count VALUES (?, ?, ?, ?, ?, ?)", account.thread,
                 account.text(0), account.as<wire::EventCount>().value.value, file, line, site);
  }
}

}  // namespace

void import_counters(const db::Database& database, Code& code, std::span<const Account> accounts) {
  for (const Account& account : accounts) {
    if (!account.is<wire::EventCount>() || !account.thread || !account.sites.empty()) continue;
    const auto count = account.as<wire::EventCount>();
    database.run("INSERT INTO thread_count VALUES (?, ?, ?, ?)", account.thread, account.text(0),
                 count.readings.value > 0 ? std::optional(count.value.value) : std::nullopt,
                 count.complete.value);
  }
  import_regions(database, code, accounts);
}

}  // namespace nestprof::aggregate
