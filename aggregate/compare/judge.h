#pragma once

#include "aggregate/compare/build.h"
#include "aggregate/compare/match.h"

namespace nestprof::aggregate::compare {

enum class Verdict { kSlower, kFaster, kSame, kUnsure, kAdded, kRemoved };

struct Limits {
  double threshold = 5;     // in percent of a row's cost
  double min_coverage = 1;  // in percent of the run
  double risk = 0.015;      // of calling any row slower that is not
};

// An item of either build, or of both.
struct Change {
  const Item* base = nullptr;
  const Item* now = nullptr;
  Sides sides;
  double weight = 0;  // in percent of the run, in the build where that is more
  bool matters = false;
  double risk = 0;                   // of each bound of its interval
  bool is_echo = false;              // a function that is one loop, and fared as that loop did
  std::optional<Estimate> estimate;  // unless it is in one build only
  Verdict verdict = Verdict::kUnsure;
  bool has_moved = false;  // its own change is real, but its kin made up for it
  std::string note;

  const Item& item() const { return now != nullptr ? *now : *base; }
  bool fails() const { return verdict == Verdict::kSlower && matters; }
  std::optional<double> seconds_lost() const;
};

struct Judgement {
  std::vector<Change> changes;  // the first is the run
};

// In percent of the run, or of all its bytes; 0 for null.
double weight_in(const Build& build, const Item* item);

Sides sides_of(const Build& base, const Item* in_base, const Build& now, const Item* in_now);

Judgement judge(const Build& base, const Build& now, const Matches& matches, const Limits& limits);

}  // namespace nestprof::aggregate::compare
