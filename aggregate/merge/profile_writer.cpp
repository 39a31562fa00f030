#include "aggregate/merge/profile_writer.h"

#include <fmt/core.h>

#include "aggregate/merge/import_part.h"
#include "aggregate/merge/phases.h"
#include "db/profile/profile.h"

namespace nestprof::aggregate {
namespace {

constexpr const char* kDescribeRuns =
#include "describe_runs.sql.inc"
    ;

std::string run_key(const PartFile& part) { return part.path.parent_path().filename(); }
std::string name(const PartFile& part) { return part.path.filename(); }

// From the contents, because a shared file system's times of change are coarse and cached.
std::string fingerprint(const db::part::Rows& rows) {
  std::int64_t count = 0;
  std::apply([&](const auto&... tables) { ((count += std::ssize(tables)), ...); },
             db::part::Rows::tables(rows));
  for (const db::part::Launch& launch : rows.launches) count += launch.exit_code ? 1 : 0;
  Duration time{};
  for (const db::part::Thread& thread : rows.threads) time += thread.cpu_time;
  for (const db::part::Sample& sample : rows.samples) time += sample.time;
  return fmt::format("{} {} {} {}", rows.node.updated_at.time_since_epoch().count(),
                     rows.node.finished, count, time.count());
}

db::Database open_private(const std::filesystem::path& file) {
  db::Database database(file, db::Database::Access::kWriteUnlocked);
  // The file is thrown away unless it is finished, so it needs no journal.
  database.execute(
      "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA foreign_keys = ON;"
      "PRAGMA temp_store = MEMORY; PRAGMA cache_size = -65536");
  return database;
}

}  // namespace

bool already_holds(const db::Database& profile, const PartFile& part) {
  std::optional<std::string> contents;
  if (part.rows) contents = fingerprint(*part.rows);
  return profile
      .value<bool>(
          "SELECT 1 FROM part JOIN run ON run.id = run_id WHERE key = ?1 AND name = ?2 "
          "AND problem IS ?3 AND (?4 IS NULL OR fingerprint = ?4)",
          run_key(part), name(part), part.problem, contents)
      .has_value();
}

ProfileWriter::ProfileWriter(const std::filesystem::path& file,
                             std::vector<binary::SourceMapping> source_map)
    : database_(open_private(file)), transaction_(database_) {
  if (database_.value<int>("PRAGMA user_version") == 0) db::create_profile_schema(database_);
  code_ = std::make_unique<Code>(database_, std::move(source_map));
}

void ProfileWriter::add(const PartFile& part) {
  database_.run("INSERT OR IGNORE INTO run (key) VALUES (?)", run_key(part));
  db::RunId run{};
  database_.query("SELECT id FROM run WHERE key = ?", run_key(part)).next(run);
  changed_runs_.insert(run);

  if (!part.rows) {
    const auto earlier = database_.value<db::PartId>(
        "SELECT max(id) FROM part WHERE run_id = ? AND name = ?", run, name(part));
    database_.run(
        "INSERT INTO part (id, run_id, name, problem) VALUES (?, ?, ?, ?) "
        "ON CONFLICT (id) DO UPDATE SET problem = excluded.problem",
        earlier, run, name(part), part.problem);
    return;
  }

  // A later collector may take the name of a part that has been merged and removed.
  const db::part::Node& node = part.rows->node;
  database_.run(
      "DELETE FROM part WHERE run_id = ?1 AND name = ?2 AND coalesce(started_at, ?3) = ?3", run,
      name(part), node.started_at);
  database_.run("UPDATE part SET problem = NULL WHERE run_id = ? AND name = ?", run, name(part));
  database_.run(
      "INSERT INTO part (run_id, name, fingerprint, finished, host, step, architecture, kernel, "
      "cpu_model, cpu_flags, cpu_count, rate, started_at, updated_at, collector_time) "
      "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, 0), nullif(?, 0), ?, ?, ?)",
      run, name(part), fingerprint(*part.rows), node.finished, node.host, node.step,
      node.architecture, node.kernel, node.cpu_model, node.cpu_flags, node.cpu_count, node.rate,
      node.started_at, node.updated_at, node.collector_time);
  import_part(database_, *code_, db::PartId{database_.last_id()}, *part.rows,
              part.path.parent_path());
}

void ProfileWriter::write_phases(db::RunId run) const {
  db::Statement select = database_.query(
      "SELECT process.id, step, process.started_at, seen_at, "
      "(SELECT max(cpu_time) FROM thread WHERE process_id = process.id) "
      "FROM part JOIN process ON part_id = part.id WHERE run_id = ? ORDER BY process.started_at",
      run);
  std::vector<db::ProcessId> ids;
  std::vector<ProcessSpan> spans;
  db::ProcessId id{};
  for (ProcessSpan span; select.next(id, span.step, span.begin, span.end, span.busiest_thread);) {
    ids.push_back(id);
    spans.push_back(span);
  }
  const std::vector<int> phases = assign_phases(spans);
  db::Statement update = database_.prepare("UPDATE process SET phase = ? WHERE id = ?");
  for (std::size_t index = 0; index < ids.size(); ++index) update.run(phases[index], ids[index]);
}

void ProfileWriter::finish() {
  code_->modules.save_problems();
  code_.reset();
  for (const db::RunId run : changed_runs_) write_phases(run);
  database_.execute(kDescribeRuns);
  transaction_.commit();
}

}  // namespace nestprof::aggregate
