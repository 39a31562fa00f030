#pragma once

namespace nestprof::inject {

// Whether this process counts events. Set before the program's own code runs.
extern bool counting_regions;

// Each thread calls this around the body of a parallel region, if `counting_regions` is set. `site`
// is the return address of the region's runtime call.
void counters_at_region(const void* site, bool entering);

}  // namespace nestprof::inject
