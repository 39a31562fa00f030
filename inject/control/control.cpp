#include "inject/control/control.h"

#include "inject/lifecycle.h"
#include "inject/next.h"

namespace nestprof::inject {
namespace {

// The MPI standard gives these two levels a meaning. Other tools define more.
void control(int level) {
  if (level == 0 || level == 1) set_collecting(level == 1);
}

template <auto Wrapper>
void control_from_fortran(const char* name, const void* caller, int* level, void* error) {
  control(*level);
  if (const auto hidden = real<Wrapper>(name, caller)) hidden(level, error);
}

}  // namespace

void set_collecting(bool on) {
  ask_collector(on ? wire::Kind::kResume : wire::Kind::kPause, -1, {});
}

// The function is variadic, and other tools take a name or two after the level.
NESTPROF_EXPORT int MPI_Pcontrol(int level, void* first, void* second, void* third) {
  control(level);
  const auto hidden = real<MPI_Pcontrol>("MPI_Pcontrol", __builtin_return_address(0));
  return hidden == nullptr ? 0 : hidden(level, first, second, third);
}

NESTPROF_EXPORT void mpi_pcontrol_(int* level, void* error) {
  control_from_fortran<mpi_pcontrol_>("mpi_pcontrol_", __builtin_return_address(0), level, error);
}

NESTPROF_EXPORT void mpi_pcontrol_f08_(int* level, void* error) {
  control_from_fortran<mpi_pcontrol_f08_>("mpi_pcontrol_f08_", __builtin_return_address(0), level,
                                          error);
}

}  // namespace nestprof::inject
