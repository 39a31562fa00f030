#pragma once

#include <string_view>

namespace nestprof::wire {

std::string_view base_name(std::string_view path);

// Programs that start the job's processes but are not part of it.
bool is_launcher(std::string_view name);

struct SrunArguments {
  int command = 0;          // the index of the first word that is no option; argc if there is none
  int export_word = -1;     // the index of the word that holds the value of the last --export
  int export_value_at = 0;  // where that value starts in its word
  bool is_certain = true;   // false if `command` may be the value of an option that we do not know
};

// Reads srun's options from argv[first] on. It errs towards stopping early, so that it never takes
// an argument of the user's program for one of srun's.
SrunArguments parse_srun(int argc, const char* const* argv, int first = 1);

}  // namespace nestprof::wire
