#include "inject/srun_export.h"

#include <strings.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "inject/launchers.h"

namespace nestprof::inject {
namespace {

constexpr std::string_view kAssignment = "LD_PRELOAD=";

bool is_word(const char* item, std::size_t size, std::string_view word) {
  return size == word.size() && strncasecmp(item, word.data(), size) == 0;
}

// Returns a new word to stand for `word`, whose export list starts at `list`; null if that already
// passes the library on. srun keeps the word for life, so it is never freed.
char* with_library(const char* word, const char* list, const char* library) {
  const char* assigned = nullptr;
  bool passes_ours = false;
  for (const char* item = list; *item != '\0';) {
    const std::size_t size = std::strcspn(item, ",");
    if (is_word(item, size, "NONE")) break;
    passes_ours |= is_word(item, size, "ALL") || std::string_view(item, size) == "LD_PRELOAD";
    if (std::strncmp(item, kAssignment.data(), kAssignment.size()) == 0) {
      assigned = item + kAssignment.size();
    }
    item += size + (item[size] == ',' ? 1 : 0);
  }
  if (std::strstr(list, library) != nullptr || (passes_ours && assigned == nullptr)) return nullptr;

  char* result = nullptr;
  int size = 0;
  if (assigned != nullptr) {
    const char* end = assigned + std::strcspn(assigned, ",");
    size = asprintf(&result, "%.*s:%s%s", static_cast<int>(end - word), word, library, end);
  } else {
    // Newer versions of srun refuse NONE beside other items, and a list without ALL means the same.
    const bool is_none = is_word(list, std::strlen(list), "NONE");
    size = asprintf(&result, "%.*s%s%s%s%s", static_cast<int>(list - word), word,
                    kAssignment.data(), library, is_none ? "" : ",", is_none ? "" : list);
  }
  return size < 0 ? nullptr : result;
}

}  // namespace

void export_through_srun(int argc, char** argv, const char* library) {
  for (const char* variable : {"SLURM_EXPORT_ENV", "SRUN_EXPORT_ENV"}) {
    const char* list = std::getenv(variable);
    if (char* changed = list == nullptr ? nullptr : with_library(list, list, library)) {
      setenv(variable, changed, 1);
      std::free(changed);
    }
  }
  // Each component of a heterogeneous job, after a ":", has options of its own.
  for (int first = 1; first < argc;) {
    const wire::SrunArguments found = wire::parse_srun(argc, argv, first);
    if (found.export_word >= 0) {
      char*& word = argv[found.export_word];
      if (char* changed = with_library(word, word + found.export_value_at, library)) word = changed;
    }
    first = found.command;
    while (first < argc && std::strcmp(argv[first], ":") != 0) ++first;
    ++first;
  }
}

}  // namespace nestprof::inject
