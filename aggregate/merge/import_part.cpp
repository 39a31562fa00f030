#include "aggregate/merge/import_part.h"

#include <algorithm>
#include <set>

#include "aggregate/merge/accounts.h"
#include "aggregate/timeline/import_bins.h"
#include "aggregate/timeline/import_events.h"
#include "db/error.h"
#include "db/integer_rows.h"

namespace nestprof::aggregate {
namespace {

namespace part = db::part;

constexpr const char* kEventLines =
#include "event_lines.sql.inc"
    ;

struct Count {
  std::int64_t samples = 0;
  Duration time{};
  Duration gpu_busy_time{};

  void add(const part::Sample& sample) {
    samples += sample.samples;
    time += sample.time;
    gpu_busy_time += sample.gpu_busy_time;
  }
};

struct ThreadSamples {
  std::unordered_map<db::ContextId, Count> by_context;
  Count total;
  Count truncated;
};

std::string_view name_of(part::Fate fate) {
  switch (fate) {
    case part::Fate::kRunning:
      return "running";
    case part::Fate::kExited:
      return "exited";
    case part::Fate::kBecameLauncher:
      return "became launcher";
    case part::Fate::kKilled:
      break;
  }
  return "killed";
}

class Importer {
 public:
  Importer(const db::Database& database, Code& code, db::PartId id, const part::Rows& rows)
      : database_(database), code_(code), id_(id), rows_(rows), stacks_(code) {}

  void copy_settings() const {
    copy("INSERT INTO launch VALUES (?, ?, ?, nullif(?, ''), ?, ?, ?, ?)", rows_.launches);
    copy("INSERT INTO planned_step VALUES (?, ?, ?)", rows_.planned_steps);
    copy("INSERT INTO variable VALUES (?, ?, ?)", rows_.variables);
    copy("INSERT INTO part_notice VALUES (?, ?, ?)", rows_.notices);
  }

  void resolve_frames(const std::filesystem::path& run_folder) {
    std::set<std::optional<part::ModuleId>> on_stacks;
    for (const part::Frame& frame : rows_.frames) on_stacks.insert(frame.module_id);

    std::map<std::optional<part::ModuleId>, const Module*> modules;
    db::Statement insert = database_.prepare("INSERT OR IGNORE INTO part_module VALUES (?, ?, ?)");
    for (const part::Module& recorded : rows_.modules) {
      Module& module = code_.modules.add(recorded);
      std::optional<std::string> problem;
      if (on_stacks.contains(recorded.id)) {
        problem = code_.modules.open(module, recorded, run_folder);
      }
      insert.run(id_, module.id, problem);
      modules[recorded.id] = &module;
      if (module.binary && module.category == db::Category::kExe) users_modules_.push_back(&module);
    }
    for (const part::Frame& frame : rows_.frames) {
      const Module*& module = modules[frame.module_id];
      if (module == nullptr) module = &code_.modules.anonymous();
      stacks_.add(frame, *module);
    }
  }

  void count_samples(const PartFile& file) {
    if (!file.digested) return count(rows_.samples, true);
    if (agrees_with(*file.digested)) {
      for (const part::SampledFrame& frame : *file.digested) {
        by_location_[stacks_.leaf(frame.id)->location].add(
            {.samples = frame.samples, .time = frame.time});
      }
      return count(rows_.samples, false);
    }
    const PartFile whole = read_part(file.path);
    if (!whole.rows || whole.fingerprint != file.fingerprint) {
      throw Error("{} changed while it was merged. Nothing is lost; try again.",
                  file.path.string());
    }
    count(whole.rows->samples, true);
  }

  void write_addresses() const {
    db::Statement insert = database_.prepare("INSERT INTO address_sample VALUES (?, ?, ?, ?)");
    for (const auto& [location, count] : by_location_) {
      insert.run(id_, location, count.samples, count.time);
    }
  }

  void write_processes() {
    std::set<part::ProcessId> sampled;
    for (const part::Thread& thread : rows_.threads) {
      if (samples_.contains(thread.id)) sampled.insert(thread.process_id);
    }
    std::map<std::optional<part::ProcessId>, std::optional<int>> pids;
    for (const part::Process& process : rows_.processes) pids[process.id] = process.pid;

    db::Statement insert =
        database_.prepare("INSERT INTO process VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)");
    for (const part::Process& process : rows_.processes) {
      if (process.fate == part::Fate::kBecameLauncher && !sampled.contains(process.id)) continue;
      insert.run(id_, process.pid, pids[process.parent_id], process.rank, process.command,
                 process.started_at, std::max(process.started_at, process.seen_at),
                 process.peak_memory, name_of(process.fate));
      processes_[process.id] = db::ProcessId{database_.last_id()};
    }
  }

  void write_threads() {
    db::Statement insert_thread = database_.prepare(
        "INSERT INTO thread VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    db::IntegerRows<4> sample_rows(database_, "sample");
    db::Statement insert_busy = database_.prepare("INSERT INTO gpu_busy_sample VALUES (?, ?, ?)");
    for (const part::Thread& thread : rows_.threads) {
      const auto process = processes_.find(thread.process_id);
      if (process == processes_.end()) continue;
      ThreadSamples& samples = samples_[thread.id];
      const Duration cpu_time = std::max(thread.cpu_time, samples.total.time);
      const Duration rest = cpu_time - samples.total.time;
      const Duration kernel = std::clamp(thread.system_time, Duration::zero(), rest);
      samples.by_context[db::ContextId::kKernel].time = kernel;
      samples.by_context[db::ContextId::kUnsampled].time = rest - kernel;
      BinnedProcess& binned = binned_[thread.process_id];
      binned = {process->second, binned.kernel + kernel, binned.unsampled + rest - kernel};

      insert_thread.run(process->second, thread.tid, thread.name, thread.engine, thread.cpus,
                        thread.started_at, std::max(thread.started_at, thread.seen_at), cpu_time,
                        thread.system_time, samples.total.time, samples.total.samples,
                        thread.lost_samples, samples.truncated.samples);
      const db::ThreadId id{database_.last_id()};
      threads_[thread.id] = id;
      std::vector<std::pair<db::ContextId, Count>> counts(samples.by_context.begin(),
                                                          samples.by_context.end());
      std::ranges::sort(counts, {}, [](const auto& entry) { return entry.first; });
      for (const auto& [context, count] : counts) {
        if (count.gpu_busy_time > Duration::zero())
          insert_busy.run(id, context, count.gpu_busy_time);
        if (count.time > Duration::zero())
          sample_rows.add(id, context, count.samples, count.time.count());
      }
    }
    sample_rows.flush();
  }

  void write_states() {
    std::set<part::ProcessId> exited;
    for (const part::Process& process : rows_.processes) {
      if (process.fate == part::Fate::kExited) exited.insert(process.id);
    }
    db::Statement insert = database_.prepare("INSERT INTO thread_state VALUES (?, ?, ?, ?, ?, ?)");
    for (const part::Thread& thread : rows_.threads) {
      const auto id = threads_.find(thread.id);
      if (id == threads_.end()) continue;
      const auto leaf = thread.last_frame_id ? stacks_.leaf(*thread.last_frame_id) : std::nullopt;
      insert.run(id->second, leaf ? std::optional(leaf->context) : std::nullopt,
                 leaf ? std::optional(leaf->location) : std::nullopt, thread.last_sample_age,
                 thread.blocked, thread.returned || exited.contains(thread.process_id));
    }
  }

  void write_bins() { import_bins(database_, stacks_, rows_, binned_); }

  void write_gpus() const {
    for (const part::Gpu& gpu : rows_.gpus) {
      const auto process = processes_.find(gpu.process_id);
      if (process == processes_.end()) continue;
      database_.run("INSERT INTO gpu_use VALUES (?, ?, ?, ?, ?)", process->second, gpu.uuid,
                    gpu.name, gpu.is_used, gpu.busy_time);
    }
  }

  void write_accounts() const {
    std::vector<Account> accounts;
    for (const part::Account& row : rows_.accounts) {
      const auto process = processes_.find(row.process_id);
      if (process == processes_.end()) continue;
      const auto thread = row.thread_id ? threads_.find(*row.thread_id) : threads_.end();
      accounts.push_back({&row, process->second,
                          thread == threads_.end() ? std::nullopt : std::optional(thread->second),
                          stacks_.calls(row.frame_id)});
    }
    import_events(database_, code_, rows_, accounts, processes_, threads_);
    if (accounts.empty()) return;
    for (const auto write : {import_omp, import_counters, import_cuda, import_data_clauses})
      write(database_, code_, accounts);
  }

  void describe_sources() const {
    db::Statement select = database_.query(kEventLines, id_);
    std::string path;
    for (int line = 0; select.next(path, line);) {
      for (const Module* module : users_modules_) code_.sources.keep_context(*module, path, line);
    }
    database_.run("UPDATE part SET git_commit = ? WHERE id = ?",
                  code_.checkouts.commit_of(id_, users_modules_), id_);
  }

 private:
  // The helper may not have found the binaries that are found here, and so have summed too much.
  bool agrees_with(const std::vector<part::SampledFrame>& frames) {
    return std::ranges::all_of(frames, [&](const part::SampledFrame& frame) {
      const std::optional<Stacks::Leaf> own = stacks_.leaf(frame.id);
      const std::optional<Stacks::Leaf> stand_in = stacks_.leaf(frame.stand_in);
      return own && stand_in && own->context == stand_in->context;
    });
  }

  void count(const std::vector<part::Sample>& samples, bool by_location_too) {
    std::unordered_map<db::LocationId, Count> by_location;
    for (const part::Sample& sample : samples) {
      if (sample.time < Duration::zero()) continue;
      const std::optional<Stacks::Leaf> leaf = stacks_.leaf(sample.frame_id);
      if (!leaf) continue;  // its time stays [unsampled]
      ThreadSamples& thread = samples_[sample.thread_id];
      thread.by_context[leaf->context].add(sample);
      thread.total.add(sample);
      if (leaf->truncated) thread.truncated.add(sample);
      if (by_location_too) by_location[leaf->location].add(sample);
    }
    by_location_.insert(by_location.begin(), by_location.end());
  }

  template <typename Record>
  void copy(std::string_view sql, const std::vector<Record>& records) const {
    db::Statement insert = database_.prepare(sql);
    for (const Record& record : records) {
      std::apply([&](const auto&... values) { insert.run(id_, values...); },
                 Record::columns(record));
    }
  }

  const db::Database& database_;
  Code& code_;
  db::PartId id_;
  const part::Rows& rows_;
  Stacks stacks_;
  std::vector<const Module*> users_modules_;  // those that could be opened
  std::unordered_map<part::ThreadId, ThreadSamples> samples_;
  std::map<db::LocationId, Count> by_location_;
  std::map<part::ProcessId, db::ProcessId> processes_;
  std::map<part::ThreadId, db::ThreadId> threads_;
  std::map<part::ProcessId, BinnedProcess> binned_;
};

}  // namespace

void import_part(const db::Database& database, Code& code, db::PartId part, const PartFile& file) {
  Importer importer(database, code, part, *file.rows);
  importer.copy_settings();
  importer.resolve_frames(file.path.parent_path());
  importer.count_samples(file);
  importer.write_addresses();
  importer.write_processes();
  importer.write_threads();
  importer.write_states();
  importer.write_bins();
  importer.write_gpus();
  importer.write_accounts();
  importer.describe_sources();
}

}  // namespace nestprof::aggregate
