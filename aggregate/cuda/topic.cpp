#include "aggregate/tables/topic.h"

#include <fmt/core.h>

#include <set>

#include "aggregate/cuda/findings.h"
#include "aggregate/cuda/notices.h"
#include "aggregate/cuda/tables.h"
#include "aggregate/cuda/wait.h"
#include "aggregate/cuda/work.h"
#include "aggregate/tables/fields.h"
#include "aggregate/tables/wording.h"

namespace nestprof::aggregate {
namespace {

constexpr std::size_t kOverviewKernels = 5;
constexpr std::size_t kOverviewTransfers = 4;

// The first rows of the last run that has any, in every run.
void add_hottest(Document& document, Table table, const std::string& title, std::size_t most,
                 const std::vector<std::string>& keys) {
  if (table.rows.empty()) return;
  std::set<std::string> hottest;
  for (const Row& row : table.rows) {
    if (row.run == table.rows.back().run && hottest.size() < most) hottest.insert(row.identity);
  }
  std::erase_if(table.rows, [&](const Row& row) { return !hottest.contains(row.identity); });
  table.title = title;
  keep_columns(table, keys);
  document.tables.push_back(std::move(table));
}

void add_wait_sentence(const Analysis& analysis, Document& document) {
  if (analysis.runs.empty()) return;
  const Measured& last = analysis.runs.back();
  const std::optional<Duration> wait = gpu_wait_time(analysis, last);
  if (!wait) return;
  document.lead.push_back(
      fmt::format("The host waited {} for the GPU{}, in CUDA calls that synchronise or copy{}.",
                  seconds_text(*wait),
                  analysis.runs.size() > 1 ? fmt::format(" in run_{}", last.run.number) : "",
                  last.run.processes() > 1 ? " (the most of any process)" : ""));
}

// A log may have no times, and never tells the kind of memory.
void add_logged(const Analysis& analysis, Document& document) {
  const Measured& last = analysis.runs.back();
  const std::vector<cuda::Work> kernels = cuda::load_kernels(analysis, last);
  const std::vector<cuda::Work> transfers = cuda::load_transfers(analysis, last);
  std::vector<std::string> keys = {"name", "place", "file", "line", "calls", "grid", "block"};
  bool timed = !kernels.empty() && kernels.front().time;
  if (timed) keys.emplace_back("time");
  add_hottest(document, cuda::kernels_table(analysis),
              timed ? "Hottest kernels" : "Most launched kernels", kOverviewKernels, keys);
  keys = {"direction", "place", "file", "line", "calls", "bytes"};
  timed = !transfers.empty() && transfers.front().time;
  if (timed) keys.emplace_back("time");
  add_hottest(document, cuda::transfers_table(analysis),
              timed ? "Longest transfers" : "Largest transfers", kOverviewTransfers, keys);
}

void add_to_overview(const Analysis& analysis, Document& document) {
  add_wait_sentence(analysis, document);
  if (!analysis.runs.empty() && analysis.runs.back().run.basis == Basis::kEvents) {
    return add_logged(analysis, document);
  }
  add_hottest(document, cuda::kernels_table(analysis), "Hottest kernels", kOverviewKernels,
              {"name", "place", "file", "line", "calls", "time", "max_process_time"});
  add_hottest(
      document, cuda::transfers_table(analysis), "Longest transfers", kOverviewTransfers,
      {"direction", "memory", "place", "file", "line", "calls", "time", "bytes", "bandwidth"});
}

}  // namespace

const Topic& cuda_topic() {
  static const Topic kTopic{{{"api", cuda::api_table},
                             {"kernels", cuda::kernels_table},
                             {"transfers", cuda::transfers_table},
                             {"ranges", cuda::ranges_table}},
                            add_to_overview,
                            cuda::findings,
                            cuda::notices};
  return kTopic;
}

}  // namespace nestprof::aggregate
