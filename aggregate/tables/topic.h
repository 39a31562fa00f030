#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "aggregate/table.h"
#include "aggregate/tables/measure.h"

namespace nestprof::aggregate {

// Something to fix. No finding is better than a wrong one.
struct Finding {
  std::string kind;
  std::string file;  // empty if unknown, like `variable`
  std::optional<int> line;
  std::string variable;
  std::string message;              // the evidence, and what to do
  std::optional<Duration> gain;     // an upper bound on the wall time saved; empty if unknown
  std::optional<db::ScopeId> loop;  // the machine-code loop that it is about, if any
};

struct TableMaker {
  std::string_view name;
  Table (*make)(const Analysis&);
};

// What one source of data adds to the reports. Any function may be null. All of them keep to the
// processes of `Run::threads`, which is how --rank and --step narrow.
struct Topic {
  std::vector<TableMaker> tables;

  // Sentences for the lead, and short tables. Nothing for a run without such data.
  void (*add_to_overview)(const Analysis&, Document&) = nullptr;
  std::vector<Finding> (*findings)(const Analysis&, const Measured&) = nullptr;

  // What is missing or doubtful, with cause and remedy.
  std::vector<std::string> (*notices)(const Analysis&, const Measured&) = nullptr;

  // More columns for the `summary` table. One that is unknown in every run is not shown for
  // reading.
  struct Figure {
    Column column;
    Value (*get)(const Analysis&, const Measured&);
  };
  std::vector<Figure> figures;

  bool in_full_report = true;  // false for tables that would dwarf all else
};

const Topic& cuda_topic();
const Topic& data_topic();
const Topic& gpu_use_topic();
const Topic& omp_topic();
const Topic& mpi_topic();
const Topic& calls_topic();
const Topic& counters_topic();
const Topic& scaling_topic();
const Topic& advice_topic();
const Topic& listing_topic();
const Topic& timeline_topic();

inline auto topics() {
  return std::array{&omp_topic(),    &mpi_topic(),      &gpu_use_topic(), &cuda_topic(),
                    &data_topic(),   &counters_topic(), &calls_topic(),   &scaling_topic(),
                    &advice_topic(), &listing_topic(),  &timeline_topic()};
}

}  // namespace nestprof::aggregate
