#include <fmt/core.h>

#include "aggregate/merge/accounts.h"
#include "aggregate/omp/places.h"
#include "inject/accounts/counters.h"

namespace nestprof::aggregate {
namespace {

// Nothing reads the counters at exec. That is no loss for `env`, `numactl` or a short script, whose
// CPU time, with the loading of the next program, stays below this.
constexpr Duration kMostTimeOfWrapper = std::chrono::milliseconds(100);

using SiteSources = std::map<const Location*, binary::SourceFrame>;

// The directive of each region's call site, as the `omp` table has it.
SiteSources region_sources(Code& code, std::span<const Account> accounts) {
  SiteSources sources;
  for (const auto& [account, place] : omp::find_places(code, accounts)) {
    if (account->row->variant == static_cast<std::int64_t>(wire::Construct::kParallel) &&
        !account->sites.empty()) {
      sources.emplace(account->sites.front(), place->source);
    }
  }
  return sources;
}

void import_regions(const db::Database& database, Code& code, std::span<const Account> accounts) {
  std::optional<SiteSources> sources;
  for (const Account& account : accounts) {
    if (!account.is<wire::EventCount>() || !account.thread || account.sites.empty()) continue;
    if (!sources) sources = region_sources(code, accounts);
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

// A thread has an account for each program that it has run, in that order.
struct ThreadCount {
  std::optional<std::int64_t> value;
  std::optional<Duration> first_began_at;
  bool complete = false;

  void add(const wire::EventCount& count) {
    if (count.readings.value > 0) value = value.value_or(0) + count.value.value;
    const Duration began_at(count.began_at.value);
    if (!first_began_at) first_began_at = began_at;
    complete = count.complete.value != 0 && began_at - *first_began_at < kMostTimeOfWrapper;
  }
};

void import_threads(const db::Database& database, std::span<const Account> accounts) {
  std::map<std::pair<db::ThreadId, std::string_view>, ThreadCount> counts;
  for (const Account& account : accounts) {
    if (!account.is<wire::EventCount>() || !account.thread || !account.sites.empty()) continue;
    counts[{*account.thread, account.text(0)}].add(account.as<wire::EventCount>());
  }
  for (const auto& [key, count] : counts) {
    database.run("INSERT INTO thread_count VALUES (?, ?, ?, ?)", key.first, key.second, count.value,
                 count.complete);
  }
}

void import_samples(const db::Database& database, Code& code, std::span<const Account> accounts) {
  db::Statement insert = database.prepare(
      "INSERT INTO event_sample VALUES (?, ?, ?, ?, ?) ON CONFLICT (process_id, scope_id, event) "
      "DO UPDATE SET value = value + excluded.value, samples = samples + excluded.samples");
  for (const Account& account : accounts) {
    if (!account.is<wire::EventSamples>() || account.row->variant != wire::EventSamples::kVariant ||
        account.sites.empty()) {
      continue;
    }
    const auto sampled = account.as<wire::EventSamples>();
    insert.run(account.process, code.locations.innermost_scope(*account.sites.front()),
               account.text(0), sampled.value.value, sampled.samples.value);
  }
}

}  // namespace

void import_counters(const db::Database& database, Code& code, std::span<const Account> accounts) {
  import_threads(database, accounts);
  import_regions(database, code, accounts);
  import_samples(database, code, accounts);
}

}  // namespace nestprof::aggregate
