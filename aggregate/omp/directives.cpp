#include "aggregate/omp/directives.h"

#include <filesystem>
#include <optional>
#include <span>

#include "aggregate/binary/source/c_tokens.h"
#include "aggregate/binary/source/fortran_lines.h"
#include "aggregate/binary/source/statement.h"
#include "aggregate/binary/text.h"

namespace nestprof::aggregate::omp {
namespace {

using binary::consume;
using binary::contains;
using binary::is_one_of;
using wire::Construct;
using wire::Schedule;
using Tokens = std::span<const binary::Token>;

// Fortran allows `paralleldo` for `parallel do`.
std::string squeezed(std::string_view text) {
  std::string kept = binary::lower_case(text);
  std::erase_if(kept, [](char c) { return c == ' ' || c == '\t'; });
  return kept;
}

// Removes the words that say where a construct runs, and not what it is.
std::string_view without_prefixes(std::string_view text) {
  for (const char* word : {"target", "teams", "distribute", "masked", "master"})
    consume(text, word);
  return text;
}

std::optional<Construct> construct_of(std::string_view text) {
  using enum Construct;
  constexpr std::pair<std::string_view, Construct> kWords[] = {
      {"parallel", kParallel}, {"for", kFor},           {"do", kFor},
      {"loop", kFor},          {"workshare", kFor},     {"sections", kSections},
      {"single", kSingle},     {"barrier", kBarrier},   {"critical", kCritical},
      {"ordered", kOrdered},   {"taskwait", kTaskwait}, {"taskgroup", kTaskwait},
      {"task", kTask}};
  if (text.starts_with("taskyield")) return std::nullopt;
  for (const auto& [word, construct] : kWords) {
    if (text.starts_with(word)) return construct;
  }
  return std::nullopt;
}

Schedule schedule_of(std::string_view text) {
  using enum Schedule;
  const std::size_t start = text.find("schedule(");
  if (start == std::string_view::npos) return kUnknown;
  text = text.substr(start, text.find(')', start) - start);
  if (const std::size_t colon = text.find(':'); colon != std::string_view::npos) {
    text.remove_prefix(colon);
  }
  text = text.substr(0, text.find(','));
  constexpr std::pair<std::string_view, Schedule> kWords[] = {{"static", kStatic},
                                                              {"dynamic", kDynamic},
                                                              {"guided", kGuided},
                                                              {"auto", kAuto},
                                                              {"runtime", kRuntime}};
  for (const auto& [word, schedule] : kWords) {
    if (text.ends_with(word)) return schedule;
  }
  return kUnknown;
}

bool governs_loop(std::string_view text) {
  consume(text, "parallel");
  text = without_prefixes(text);
  return text.starts_with("do") || text.starts_with("for") || text.starts_with("loop") ||
         text.starts_with("taskloop");
}

bool stands_alone(std::string_view text) {
  return text.starts_with("barrier") || text.starts_with("taskwait") ||
         text.starts_with("ordereddepend");
}

std::optional<Directive> read(std::string_view text, int line, int head_last) {
  const std::optional<Construct> construct = construct_of(text);
  if (!construct) return std::nullopt;
  Directive directive{*construct, line, head_last, head_last};
  directive.is_nowait = contains(text, "nowait");
  directive.schedule = schedule_of(text);
  directive.is_dealt = directive.schedule == Schedule::kDynamic ||
                       directive.schedule == Schedule::kGuided ||
                       directive.schedule == Schedule::kRuntime || contains(text, "ordered") ||
                       contains(text, "reduction(task,");
  if (consume(text, "parallel")) {
    const std::optional<Construct> inner = construct_of(text);
    directive.is_combined = inner == Construct::kFor || inner == Construct::kSections;
  }
  // GCC, LLVM and Intel all take a loop without the clause as static.
  const bool is_loop =
      (*construct == Construct::kFor || directive.is_combined) && governs_loop(text);
  if (is_loop && !contains(text, "schedule(")) directive.schedule = Schedule::kStatic;
  return directive;
}

// The index of the bracket that closes the one at `at`.
std::size_t closing(Tokens tokens, std::size_t at) {
  for (int depth = 0; at < tokens.size(); ++at) {
    if (is_one_of(tokens[at].text, {"(", "[", "{"})) ++depth;
    if (is_one_of(tokens[at].text, {")", "]", "}"})) --depth;
    if (depth <= 0) break;
  }
  return at;
}

// The index of the last token of the statement that starts at `at`.
std::size_t statement_end(Tokens tokens, std::size_t at) {
  const auto is = [&](std::size_t index, std::string_view text) {
    return index < tokens.size() && tokens[index].text == text;
  };
  for (int open_ifs = 0; at < tokens.size();) {
    const std::string& word = tokens[at].text;
    if (word.starts_with('#')) {
      ++at;
    } else if (is_one_of(word, {"for", "while", "switch", "if"})) {
      open_ifs += word == "if" ? 1 : 0;
      at = closing(tokens, at + 1) + 1;
    } else {
      const bool is_block = word == "{";
      at = closing(tokens, at);
      while (!is_block && at < tokens.size() && !is(at, ";")) at = closing(tokens, at + 1);
      if (open_ifs == 0 || !is(at + 1, "else")) break;
      --open_ifs;
      at += 2;
    }
  }
  return std::min(at, tokens.size() - 1);
}

std::vector<Directive> scan_c(const std::vector<std::string>& lines) {
  const std::vector<binary::Token> tokens = binary::tokenize_c(lines);
  std::vector<Directive> found;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (!tokens[at].text.starts_with('#')) continue;
    const std::string whole = squeezed(tokens[at].text.substr(1));
    const std::string_view text = without_prefixes(whole);
    int head_last = tokens[at].line;
    while (head_last < std::ssize(lines) && binary::trimmed(lines[head_last - 1]).ends_with('\\')) {
      ++head_last;
    }
    std::optional<Directive> directive = read(text, tokens[at].line, head_last);
    if (!directive) continue;
    if (!stands_alone(text)) directive->last = tokens[statement_end(tokens, at)].line;
    found.push_back(*directive);
  }
  return found;
}

std::vector<Directive> scan_fortran(const std::vector<std::string>& lines, bool fixed_form) {
  const std::vector<binary::Statement> loops = binary::scan_fortran(lines, fixed_form);
  std::vector<Directive> found;
  std::vector<std::size_t> open;  // blocks that wait for their `end`
  for (const binary::FortranLine& line : binary::join_fortran(lines, fixed_form)) {
    if (!line.directive) continue;
    const std::string whole = squeezed(line.text);
    std::string_view text = whole;
    const bool is_end = consume(text, "end");
    text = without_prefixes(text);
    std::optional<Directive> directive = read(text, line.first, line.last);
    if (!directive) continue;
    if (!is_end) {
      const auto loop = std::ranges::upper_bound(loops, line.last, {}, &binary::Statement::line);
      if (governs_loop(text) && loop != loops.end()) directive->last = loop->last;
      if (!stands_alone(text)) open.push_back(found.size());
      found.push_back(*directive);
      continue;
    }
    // A loop's `end` is optional, so those that had none are still on the stack.
    while (!open.empty()) {
      Directive& begun = found[open.back()];
      open.pop_back();
      if (begun.construct != directive->construct || begun.is_combined != directive->is_combined) {
        continue;
      }
      begun.last = line.last;
      begun.is_nowait |= directive->is_nowait;
      break;
    }
  }
  return found;
}

}  // namespace

std::vector<Directive> scan_directives(const std::string& path,
                                       const std::vector<std::string>& lines) {
  const std::string ending = binary::lower_case(std::filesystem::path(path).extension().string());
  const bool fixed = is_one_of(ending, {".f", ".for", ".ftn", ".f77", ".fpp"});
  const bool free = is_one_of(ending, {".f90", ".f95", ".f03", ".f08", ".f18", ".cuf", ".fypp"});
  return fixed || free ? scan_fortran(lines, fixed) : scan_c(lines);
}

std::span<const Directive> SourceDirectives::in(const std::string& file) {
  const auto [entry, is_new] = files_.try_emplace(file);
  const auto* text = is_new ? binary_.source_text(file) : nullptr;
  if (text != nullptr) entry->second = scan_directives(file, *text);
  return entry->second;
}

}  // namespace nestprof::aggregate::omp
