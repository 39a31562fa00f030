#include "inject/launchers.h"

namespace nestprof::wire {
namespace {

constexpr std::string_view kLaunchers =
    "srun salloc sbatch slurmstepd mpirun mpiexec orterun oshrun orted prterun prte prted "
    "mpirun_rsh mpispawn hydra_pmi_proxy hydra_bstrap_proxy aprun palsd jsrun nestprof";

constexpr std::string_view kShortOptionsWithValue = "ABCDFGJLMNSTWbcdeimnopqrtwx";
constexpr std::string_view kLongOptionsWithValue =
    "account acctg-freq bb bbf begin chdir cluster-constraint clusters comment constraint "
    "container container-id core-spec cores-per-socket cpu-bind cpu_bind cpu-freq cpus-per-gpu "
    "cpus-per-task deadline delay-boot dependency distribution epilog error exclude export extra "
    "extra-node-info gid gpu-bind gpu-freq gpus gpus-per-node gpus-per-socket gpus-per-task gres "
    "gres-flags het-group hint input job-name jobid licenses mail-type mail-user mcs-label mem "
    "mem-bind mem-per-cpu mem-per-gpu mincpus mpi msg-timeout network nodefile nodelist nodes "
    "ntasks ntasks-per-core ntasks-per-gpu ntasks-per-node ntasks-per-socket open-mode output "
    "partition power prefer priority profile prolog qos relative reservation signal slurmd-debug "
    "sockets-per-node switches task-epilog task-prolog tasks-per-node thread-spec threads "
    "threads-per-core time time-min tmp tres-bind tres-per-task uid wait wckey";
constexpr std::string_view kCommonLongFlags =
    "bcast contiguous exact exclusive kill-on-bad-exit label overcommit overlap oversubscribe "
    "preserve-env pty quiet unbuffered verbose";

// string_view's substr may throw, which would need the C++ runtime.
std::string_view before(std::string_view text, char separator) {
  const auto at = text.find(separator);
  return at == std::string_view::npos ? text : std::string_view(text.data(), at);
}

bool is_listed(std::string_view list, std::string_view name) {
  while (true) {
    const std::string_view word = before(list, ' ');
    if (word == name) return true;
    if (word.size() == list.size()) return false;
    list.remove_prefix(word.size() + 1);
  }
}

}  // namespace

std::string_view base_name(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return path;
}

bool is_launcher(std::string_view name) {
  const std::string_view stem = before(name, '.');  // as in mpirun.openmpi and mpiexec.hydra
  return is_listed(kLaunchers, name) || stem == "mpirun" || stem == "mpiexec";
}

SrunArguments parse_srun(int argc, const char* const* argv, int first) {
  SrunArguments found;
  int at = first;
  while (at < argc && argv[at][0] == '-') {
    std::string_view word = argv[at++];
    found.is_certain = true;
    if (word == "--") break;
    if (word.size() < 2 || word[1] != '-') {
      const auto option = word.find_first_of(kShortOptionsWithValue);
      if (option == word.size() - 1) ++at;
      continue;
    }
    word.remove_prefix(2);
    const std::string_view name = before(word, '=');
    if (name.size() < word.size()) {
      if (name == "export") {
        found.export_word = at - 1;
        found.export_value_at = sizeof "--export";
      }
    } else if (is_listed(kLongOptionsWithValue, name)) {
      if (name == "export" && at < argc) {
        found.export_word = at;
        found.export_value_at = 0;
      }
      ++at;
    } else {
      found.is_certain = is_listed(kCommonLongFlags, name);
    }
  }
  found.command = at < argc ? at : argc;
  return found;
}

}  // namespace nestprof::wire
