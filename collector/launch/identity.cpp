#include "collector/launch/identity.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>

namespace nestprof::collector {
namespace {

std::string values(const Environment& environment, std::initializer_list<const char*> names) {
  std::string text;
  for (const char* name : names) text.append(environment.get(name).value_or("")).append(" ");
  return text;
}

// What the copies have in common; empty if there are no copies. Job numbers come round again, so
// each launcher's random port or key is part of it.
std::string launch_identity(const Environment& environment,
                            const std::vector<std::string>& parent_arguments) {
  if (const auto size = environment.number("OMPI_COMM_WORLD_SIZE")) {
    return *size < 2 ? ""
                     : values(environment, {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid",
                                            "OMPI_MCA_orte_precondition_transports"});
  }
  // MPICH's and Intel's launcher tells only its proxies, which are the ranks' parents.
  const auto port = std::find_if(
      parent_arguments.begin(), parent_arguments.end(),
      [](const auto& word) { return word == "--control-port" || word == "--upstream-port"; });
  if (environment.number("PMI_SIZE").value_or(1) > 1 && parent_arguments.end() - port > 1) {
    return *(port + 1);
  }
  if (environment.get("PALS_APID")) return values(environment, {"PALS_APID"});

  // A shell from `srun --pty` is the only task that runs what the user types.
  if (!environment.get("SLURM_STEP_ID") || environment.get("SLURM_PTY_PORT")) return "";
  if (environment.get("SLURM_HET_SIZE")) {
    return values(environment, {"SLURM_HET_JOB_ID", "SLURM_JOB_ID_HET_GROUP_0", "SLURM_STEP_ID"});
  }
  return environment.number("SLURM_STEP_NUM_TASKS").value_or(1) < 2
             ? ""
             : values(environment, {"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT",
                                    "SLURM_SRUN_COMM_PORT"});
}

}  // namespace

std::optional<std::string> shared_run_key(const Environment& environment,
                                          const std::vector<std::string>& parent_arguments) {
  const std::string identity = launch_identity(environment, parent_arguments);
  if (identity.empty()) return std::nullopt;
  return fmt::format("{:016x}", std::hash<std::string>()(identity));
}

std::string random_run_key() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

}  // namespace nestprof::collector
