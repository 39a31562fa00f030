#include "aggregate/cuda/notices.h"

#include <fmt/core.h>

#include "aggregate/cuda/work.h"
#include "aggregate/tables/wording.h"

namespace nestprof::aggregate::cuda {
namespace {

// Each query counts something that is missing.
struct Gap {
  const char* query;
  const char* noun;
  const char* message;
};

constexpr Gap kGaps[] = {
    {"SELECT count(*) FROM part_module JOIN module ON module.id = module_id "
     "WHERE (name GLOB 'libcudart.so*' OR name GLOB 'libcuda.so*') "
     "AND part_id IN (SELECT part_id FROM process WHERE id IN selected) AND part_id NOT IN "
     "(SELECT part_id FROM process JOIN cuda_process ON process_id = process.id) "
     "AND NOT EXISTS (SELECT 1 FROM cuda_process WHERE process_id IN selected)",
     "module",
     "There is no CUDA data: a CUDA library was loaded, but no driver started nestprof's plug-in. "
     "If the job should use a GPU, check that `nvidia-smi` works on its nodes, that "
     "CUDA_INJECTION64_PATH is not set, and that nestprof was built with a CUDA toolkit."},
    {"SELECT sum(dropped_records) FROM cuda_process WHERE process_id IN selected", "record",
     "CUPTI dropped {} of kernels and transfers, so their counts and times are too low. Leave the "
     "job more free memory, or profile a shorter case."},
    {"SELECT sum(calls - timed_calls) FROM (SELECT process_id, calls, timed_calls FROM cuda_kernel "
     "UNION ALL SELECT process_id, calls, timed_calls FROM cuda_transfer) "
     "WHERE process_id IN selected AND process_id NOT IN (SELECT process_id FROM logged_process)",
     "record",
     "{} of kernels and transfers came without times, and count as calls only. Call "
     "cudaDeviceSynchronize before the program ends."},
    {"SELECT sum(calls - timed_calls) * (sum(timed_calls) > 0) FROM ("
     "SELECT process_id, calls, timed_calls FROM cuda_kernel "
     "UNION ALL SELECT process_id, calls, timed_calls FROM cuda_transfer) "
     "JOIN logged_process USING (process_id) WHERE process_id IN selected",
     "event",
     "The times leave out {} among the launches and copies, which are asynchronous or whose end "
     "the log does not show."},
    {"SELECT count(*) FROM cuda_process WHERE tracing AND NOT finished AND process_id IN selected",
     "process",
     "The last kernels and transfers of {} may be missing: they are fetched at a normal exit, "
     "which has not happened."},
    {"SELECT count(*) FROM cuda_process WHERE uses_managed_memory AND NOT counts_migrations "
     "AND process_id IN selected",
     "process",
     "{} used managed memory, whose migrations CUPTI cannot measure on this system, so `transfers` "
     "lacks them. MPS, and GPUs without peer access, are among the causes."},
    {"SELECT count(*) FROM cuda_process WHERE uses_managed_memory AND counts_migrations "
     "AND process_id IN selected "
     "AND process_id NOT IN (SELECT process_id FROM cuda_transfer WHERE memory = 'migrated')",
     "process",
     "{} used managed memory, but CUPTI reported no migration. Data may have moved all the same: "
     "it does not see what the hardware moves by itself."},
};

}  // namespace

std::vector<std::string> notices(const Analysis& analysis, const Measured& measured) {
  std::vector<std::string> found;
  for (const Gap& gap : kGaps) {
    std::int64_t count = 0;
    query_selected(analysis, measured, gap.query).next(count);
    if (count == 0) continue;
    found.push_back(fmt::format(fmt::runtime(gap.message), count_text(count, gap.noun)));
  }
  return found;
}

}  // namespace nestprof::aggregate::cuda
