#include <fmt/core.h>

#include "aggregate/binary/names.h"
#include "aggregate/cuda/callers.h"
#include "aggregate/merge/accounts.h"
#include "inject/accounts/cuda.h"

namespace nestprof::aggregate {
namespace {

std::optional<std::string> known(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional<std::string>(text);
}

auto columns(const wire::Timings& timings) {
  const auto timed = [&](const wire::Counter& time) {
    return timings.timed_calls.value > 0 ? std::optional(time.value) : std::nullopt;
  };
  return std::tuple(timings.calls.value, timings.timed_calls.value, timed(timings.nanoseconds),
                    timed(timings.shortest), timed(timings.longest));
}

std::string shape_text(const std::array<wire::Counter, 3>& shape) {
  return fmt::format("{}x{}x{}", shape[0].value, shape[1].value, shape[2].value);
}

class Importer {
 public:
  Importer(const db::Database& database, Code& code) : database_(database), code_(code) {}

  void add(const Account& account) {
    if (account.is<wire::CudaStatus>()) add_status(account);
    if (account.is<wire::CudaCall>()) add_call(account);
    if (account.is<wire::Kernel>()) add_kernel(account);
    if (account.is<wire::Transfer>()) add_transfer(account);
    if (account.is<wire::Range>()) add_range(account);
  }

 private:
  void add_status(const Account& account) {
    const auto status = account.as<wire::CudaStatus>();
    insert("cuda_process", account,
           std::tuple(status.tracing.value, status.finished.value, status.counts_migrations.value,
                      status.uses_managed_memory.value, status.dropped_records.value,
                      status.wait_nanoseconds.value));
  }

  void add_call(const Account& account) {
    const auto call = account.as<wire::CudaCall>();
    if (call.calls.value == 0) return;
    const Caller caller = callers_.of(account);
    insert("cuda_call", account, place(caller),
           std::tuple(account.text(call.kName), known(account.text(call.kError)), call.role.value,
                      account.row->variant, caller.by_library, call.calls.value,
                      call.nanoseconds.value, call.avoidable.value));
  }

  void add_kernel(const Account& account) {
    const auto kernel = account.as<wire::Kernel>();
    if (kernel.timings.calls.value == 0) return;
    insert("cuda_kernel", account, place(callers_.of(account)),
           std::tuple(known(binary::demangle(account.text(0), false))), columns(kernel.timings),
           std::tuple(kernel.graph_calls.value, shape_text(kernel.grid), shape_text(kernel.block),
                      kernel.registers.value, kernel.shared_memory.value));
  }

  void add_transfer(const Account& account) {
    const auto copy = account.as<wire::Transfer>();
    if (copy.timings.calls.value == 0) return;
    insert("cuda_transfer", account, place(callers_.of(account)),
           std::tuple(known(account.text(copy.kDirection)), known(account.text(copy.kMemory))),
           columns(copy.timings), std::tuple(copy.bytes.value, copy.timed_bytes.value));
  }

  void add_range(const Account& account) {
    const auto range = account.as<wire::Range>();
    if (range.timings.calls.value == 0) return;
    insert("nvtx_range", account,
           std::tuple(known(account.text(range.kName)), known(account.text(range.kDomain))),
           columns(range.timings));
  }

  std::tuple<std::optional<std::string>, std::optional<db::FileId>, std::optional<int>> place(
      const Caller& caller) {
    const auto& [function, file, line] = caller.source;
    return {known(function), code_.sources.file(file),
            line == 0 ? std::nullopt : std::optional(line)};
  }

  template <typename... Groups>
  void insert(std::string_view table, const Account& account, const Groups&... groups) {
    const auto values = std::tuple_cat(groups...);
    std::string sql = fmt::format("INSERT OR REPLACE INTO {} VALUES (?", table);
    for (std::size_t index = 0; index < std::tuple_size_v<decltype(values)>; ++index) sql += ", ?";
    std::apply([&](const auto&... each) { database_.run(sql + ")", account.process, each...); },
               values);
  }

  const db::Database& database_;
  Code& code_;
  Callers callers_;
};

}  // namespace

void import_cuda(const db::Database& database, Code& code, std::span<const Account> accounts) {
  Importer importer(database, code);
  for (const Account& account : accounts) importer.add(account);
}

}  // namespace nestprof::aggregate
