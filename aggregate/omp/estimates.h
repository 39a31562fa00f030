#pragma once

#include "aggregate/omp/computing.h"
#include "aggregate/omp/split.h"

// Of a short, frequent region only some calls are timed. If a few of its calls are very long,
// chance decides whether they are missed or multiplied. These tell when that has happened.
namespace nestprof::aggregate::omp {

// Its samples show far more work in regions than was timed.
bool missed_long_calls(const Regions& regions, const Process& process, Computing& computing);

// Its regions seem to have taken longer than the run.
bool multiplied_long_calls(const Run& run, const Process& process);

}  // namespace nestprof::aggregate::omp
