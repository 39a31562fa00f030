#pragma once

namespace nestprof::inject {

// Called inside srun before it reads its arguments. Where --export or SLURM_EXPORT_ENV would keep
// LD_PRELOAD from the tasks, this adds `library` to what they export, and nothing else.
//
// A task prolog could do the same, but it would fail the task on a node that cannot see it.
void export_through_srun(int argc, char** argv, const char* library);

}  // namespace nestprof::inject
