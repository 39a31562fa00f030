#pragma once

#include "tests/e2e/job.h"

namespace nestprof::test {

// What a program says of itself, in seconds since the run began.
struct Span {
  std::string name;
  double start = 0;
  double end = 0;
};

class Timeline : public Job {
 protected:
  // Makes ./NAME from programs/NAME.c.
  void build(const std::string& name, const std::string& compiler = "gcc") const;

  // Reads lines of a name and two moments in nanoseconds since 1970.
  std::vector<Span> spans(const std::string& printed) const;

  // The slices of the exported timeline: group, track, name, cat, start, end, bytes, cause, effect.
  JsonTable slices(const std::string& options = "") const;

  // Its counters: group, name, start, threads.
  JsonTable levels(const std::string& options = "") const;

 private:
  JsonTable events(const std::string& options, const std::string& filter) const;
};

}  // namespace nestprof::test
