#pragma once

#include <cstdint>

namespace nestprof::inject {

// Opens an event that samples the calling thread's registers and stack each `period_nanoseconds`
// of its CPU time. The collector maps its ring. Returns -1 and sets errno if perf refuses.
long open_perf_clock(std::int64_t period_nanoseconds, std::uint32_t stack_bytes);

}  // namespace nestprof::inject
