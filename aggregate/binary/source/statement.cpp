#include "aggregate/binary/source/statement.h"

#include <charconv>
#include <filesystem>

#include "aggregate/binary/text.h"

namespace nestprof::binary {
namespace {

// Compilers differ in which line they give a collapsed nest, and in how many loops they make of it.
std::vector<Statement> merge_collapsed(const std::vector<Statement>& loops) {
  std::vector<Statement> merged;
  std::vector<std::size_t> new_index;
  for (Statement loop : loops) {
    if (loop.parent) loop.parent = new_index[*loop.parent];
    if (loop.parent && merged[*loop.parent].collapses > 1 && !loop.array) {
      --merged[*loop.parent].collapses;
      merged[*loop.parent].head_last = loop.head_last;
      new_index.push_back(*loop.parent);
    } else {
      new_index.push_back(merged.size());
      merged.push_back(loop);
    }
  }
  return merged;
}

bool has_extension(const std::string& path, std::initializer_list<std::string_view> extensions) {
  return is_one_of(lower_case(std::filesystem::path(path).extension().string()), extensions);
}

bool is_fixed_form(const std::string& path) {
  return has_extension(path, {".f", ".for", ".ftn", ".f77", ".fpp"});
}

}  // namespace

bool is_fortran_file(const std::string& path) {
  return is_fixed_form(path) ||
         has_extension(path, {".f90", ".f95", ".f03", ".f08", ".f18", ".cuf", ".fypp"});
}

std::vector<Statement> scan_source(const std::string& path, const std::vector<std::string>& lines) {
  return merge_collapsed(is_fortran_file(path) ? scan_fortran(lines, is_fixed_form(path))
                                               : scan_c(lines));
}

void Directives::add(int line, const std::string& lower_case_text) {
  bool on_loop = false;
  bool collapse = false;
  for (std::string_view rest = lower_case_text; !rest.empty();) {
    consume_while(rest, [](char c) { return !is_word_character(c); });
    const auto word = consume_while(rest, is_word_character);
    if (word.starts_with("end")) return;
    if (collapse) std::from_chars(word.data(), word.data() + word.size(), collapses_);
    collapse = word == "collapse";
    const bool shares =
        is_one_of(word, {"for", "do", "paralleldo", "loop", "taskloop", "distribute"});
    shared_ |= shares;
    on_loop |= shares || word == "simd";
  }
  if (on_loop && first_ == 0) first_ = line;
}

void Directives::apply_to(Statement& loop) const {
  loop.first = first_ != 0 ? first_ : loop.line;
  loop.shared = shared_;
  loop.collapses = collapses_;
}

}  // namespace nestprof::binary
