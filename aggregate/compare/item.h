#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "aggregate/compare/estimate.h"
#include "aggregate/compare/excerpt.h"

namespace nestprof::aggregate::compare {

enum class Kind { kRun, kLoop, kFunction, kRegion, kKernel, kData };

// Something of one build whose cost can be compared. An empty string is unknown.
struct Item {
  Kind kind = Kind::kRun;
  std::string name;  // of a construct, kernel or clause; the address of a loop without a line
  std::string function;
  std::string file;
  std::optional<int> line;
  int line_last = 0;  // only of the loops of tables

  std::string binary;               // equal only for items of one and the same build of a module
  bool is_named_by_chance = false;  // by an address or an ordinal, which another build may reuse
  Excerpt text;

  // Each has a value for each run, or none if it is not known.
  Series time;           // in seconds, on the busiest thread
  Series work;           // the same without waiting in OpenMP, MPI or CUDA
  Series outside_loops;  // a function's work that is in none of its loops
  Series bytes;

  bool is_exact = false;  // the same in every run of a program that always does the same
  // Its time may grow because work moved there, or because another thread got there sooner.
  bool is_indirect = false;
  // The loops around a loop, or else its function; the functions that a function was inlined into.
  std::set<std::size_t> parents;
  std::set<std::size_t> callers;  // of a function: the functions and loops that really called it

  bool is_sampled() const { return kind == Kind::kLoop || kind == Kind::kFunction; }
  const Series& cost() const { return kind == Kind::kData ? bytes : time; }
  std::string file_name() const { return file.substr(file.rfind('/') + 1); }
  bool holds(const Item& loop) const {
    return line && line <= loop.line && loop.line_last <= line_last &&
           file_name() == loop.file_name();
  }
  std::string label() const;  // "loop solver.c:12"
};

}  // namespace nestprof::aggregate::compare
