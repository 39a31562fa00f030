// How fast a 1 GB log of CRAY_ACC_DEBUG=3 is imported, and in how much memory.

#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <fstream>

#include "tests/e2e/job.h"

namespace nestprof::test {
namespace {

constexpr std::int64_t kLogBytes = 1'000'000'000;
constexpr int kRanks = 8;
constexpr int kPlaces = 500;
constexpr std::int64_t kArrayBytes = 0x8000;

// One directive. {0} is its line, and also tells its array from the others.
constexpr std::string_view kLines[] = {
    "Start transfer 1 items from solver.f90:{0}",
    "  flags:",
    "",
    "  Trans 1",
    "      Simple transfer of 'field{0}(:,:)' (96 bytes)",
    "           host ptr {0}0000",
    "           acc  ptr 0",
    "           flags: DOPE_VECTOR DV_ONLY_DATA ALLOCATE COPY_HOST_TO_ACC ACQ_PRESENT REG_PRESENT",
    "           Transferring dope vector",
    "             total mem size=32768 (dv:0 obj:32768)",
    "           memory not found in present table",
    "           allocate (32768 bytes)",
    "           add to present table index 0: host {0}0000 to {0}8000, acc 7f{0}0000",
    "           copy host to acc ({0}0000 to 7f{0}0000)",
    "               internal copy host to acc (host {0}0000 to acc 7f{0}0000) size = 32768",
    "           new acc ptr 7f{0}0000",
    "",
    "End transfer (to acc 32768 bytes, to host 0 bytes)",
    "Start kernel solver_$ck_L{0}_1 from solver.f90:{0}",
    "      blocks:  32",
    "     threads:  128",
    "    launching kernel new",
    "    synchronize",
    "End kernel",
    "Start transfer 1 items from solver.f90:{0}",
    "  flags:",
    "",
    "  Trans 1",
    "      Simple transfer of 'field{0}(:,:)' (96 bytes)",
    "           flags: FREE REL_PRESENT REG_PRESENT",
    "           last release acc 7f{0}0000 from present table index 0 (ref_count 1)",
    "           remove acc 7f{0}0000 from present table index 0",
    "           new acc ptr 0",
    "",
    "End transfer (to acc 0 bytes, to host 0 bytes)"};

// Returns the bytes that it shows copied.
std::int64_t write_log(const std::filesystem::path& path) {
  std::ofstream log(path);
  std::int64_t copied = 0;
  std::int64_t microseconds = 0;
  for (std::int64_t round = 0; log && log.tellp() < kLogBytes; ++round) {
    for (const std::string_view pattern : kLines) {
      const std::string text = fmt::format(fmt::runtime(pattern), 1 + round % kPlaces);
      for (int rank = 0; rank < kRanks; ++rank, ++microseconds) {
        log << fmt::format("{}.{:06} {}: ACC: {}\n", 2'000'000 + microseconds / 1'000'000,
                           microseconds % 1'000'000, rank, text);
      }
    }
    copied += kRanks * kArrayBytes;
  }
  return copied;
}

void import_cray_log(benchmark::State& state) {
  const Scratch folder;
  const std::int64_t copied = write_log(folder / "job.log");
  while (state.KeepRunning())
    must(folder.path(), "rm -f job.db; nestprof import job.log -o job.db");

  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  state.counters["peak_MB"] = static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
  state.counters["MB"] = {static_cast<double>(file_size(folder / "job.log")) / 1e6,
                          benchmark::Counter::kIsIterationInvariantRate};
  const std::string data = must(folder.path(), "nestprof report job.db --table data --format json");
  if (sum(parse_table(data), "bytes_to_device") != static_cast<double>(copied)) {
    state.SkipWithError("the profile does not have the log's bytes");
  }
}
BENCHMARK(import_cray_log)->Iterations(3)->UseRealTime()->Unit(benchmark::kSecond);

}  // namespace
}  // namespace nestprof::test
