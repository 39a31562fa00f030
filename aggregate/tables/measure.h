#pragma once

#include <array>
#include <map>
#include <memory>
#include <typeindex>
#include <unordered_map>
#include <vector>

#include "aggregate/tables/code_index.h"
#include "aggregate/tables/runs.h"

namespace nestprof::aggregate {

class CategoryTimes {
 public:
  Duration& operator[](db::Category category) {
    return times_.at(static_cast<std::size_t>(category));
  }
  void add(const CategoryTimes& other);

  // Those with time, the largest first.
  std::vector<std::pair<db::Category, Duration>> ranked() const;

  // MAQAO's form: "Exe (%): 99.00 OMP (%): 1.00".
  std::string text() const;

 private:
  std::array<Duration, db::kCategoryNames.size()> times_{};
};

// A time over all threads, and on the thread with the most.
struct Extent {
  Duration sum{};
  Duration max{};

  void add(Duration on_thread) {
    sum += on_thread;
    max = std::max(max, on_thread);
  }
};

struct ThreadTime {
  const Thread* thread = nullptr;
  std::int64_t samples = 0;
  Duration time{};
};

// What goes with the figures of an imported row.
struct StatedRow {
  std::size_t position = 0;
  std::optional<int> depth;
  std::string categories;
  double own_coverage = 0;  // without the loops inside it
};

struct ScopeTimes {
  Tally tally;     // a function's includes its loops; a loop's excludes its inner loops
  Duration own{};  // without any loop inside it
  Duration inclusive{};
  Duration library{};
  Extent reach;                       // inclusive, and with the libraries called
  CategoryTimes categories;           // functions only
  std::vector<ThreadTime> by_thread;  // only if asked for
  std::optional<StatedRow> stated;    // then the times above are unknown, and zero
};

struct SourceLoopTimes {
  Tally tally;
  Duration library{};
  Extent reach;  // with the libraries called
  // The same without OpenMP, whose waits in a parallel region would make the loop around it hot.
  Extent work;
  std::optional<db::ScopeId> stated;  // the imported row that it is
};

// Where a run's selected threads spent their time.
struct Measured {
  Run run;
  std::unordered_map<db::ScopeId, ScopeTimes> scopes;  // those with time, and their parents
  std::unordered_map<db::SourceLoopId, SourceLoopTimes> source_loops;
  std::vector<CategoryTimes> thread_categories;  // beside run.threads
  CategoryTimes categories;

  // Under --under, the leaves that count in each process, and by how much.
  std::unordered_map<db::ProcessId, std::unordered_map<db::ContextId, double>> selected;

  // How much of a thread's time in a leaf context counts: 1 without --under, else mostly 0 or 1.
  // It is in between for a worker whose region was opened both below the function and elsewhere.
  double selected_share(const Thread& thread, db::ContextId leaf) const;
  Duration selected_time(const Thread& thread, db::ContextId leaf, Duration time) const;

  // All zero for a scope without time.
  const ScopeTimes& of(db::ScopeId scope) const;

  // For what several tables need and takes a pass over all threads. There is one of each type.
  template <typename T>
  T& once(const auto& make) const {
    std::shared_ptr<void>& kept = derived[typeid(T)];
    if (!kept) kept = std::make_shared<T>(make());
    return *static_cast<T*>(kept.get());
  }
  mutable std::map<std::type_index, std::shared_ptr<void>> derived;
};

// What every table is made from. It reads the samples once, a thread at a time.
struct Analysis {
  Analysis(const db::Profile& source, std::vector<Run> selected, bool keep_by_thread = false);
  Analysis(const Analysis&) = delete;
  Analysis& operator=(const Analysis&) = delete;

  const db::Profile& profile;
  CodeIndex code;
  std::vector<Measured> runs;
  std::optional<db::ScopeId> root;  // narrows the tree of loops
  bool with_code = true;
};

}  // namespace nestprof::aggregate
