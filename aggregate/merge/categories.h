#pragma once

#include <optional>
#include <string_view>

#include "db/profile/ids.h"

namespace nestprof::aggregate {

// The user's code is Exe: the program, and unrecognised libraries outside the system's folders.
db::Category module_category(std::string_view path, bool is_program);

// Tells apart the functions of the C and language libraries, and finds runtimes linked statically.
db::Category function_category(db::Category module, std::string_view function);

// Whether a module, by its file's name, is one that nestprof put into the process.
bool is_injected(std::string_view module);

// Whether a function is one of ours that stands in for an entry point of the OpenMP runtime.
bool is_openmp_hook(std::string_view module, std::string_view function);

// Whether a module of this category computes for the user, so that its loops can be hotspots.
bool computes(db::Category category);

// Whose time a frame's is, given the frames between it and the user's code.
struct Attribution {
  db::Category category = db::Category::kOthers;
  bool under_user_code = false;
};

// `own` is the frame's function_category, and `module` the category of its module.
Attribution attribute(const std::optional<Attribution>& caller, db::Category own,
                      db::Category module);

}  // namespace nestprof::aggregate
