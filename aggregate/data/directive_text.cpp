#include "aggregate/data/directive_text.h"

#include <vector>

#include "aggregate/binary/text.h"

namespace nestprof::aggregate::data {
namespace {

using binary::consume;
using binary::trimmed;
using Lines = std::span<const std::string>;

constexpr std::size_t npos = std::string_view::npos;

std::string without_c_comments(std::string_view text) {
  std::string kept;
  while (!text.empty() && !text.starts_with("//")) {
    if (consume(text, "/*")) {
      const std::size_t end = text.find("*/");
      text = end == npos ? "" : text.substr(end + 2);
      kept += ' ';
    } else {
      kept += text.front();
      text.remove_prefix(1);
    }
  }
  return kept;
}

bool consume_word(std::string_view& text, std::string_view word) {
  text = trimmed(text);
  return consume(text, word);
}

std::optional<DirectiveText> pragma_at(Lines lines, std::size_t at) {
  const auto goes_on = [&](std::size_t index) { return trimmed(lines[index]).ends_with('\\'); };
  while (at > 0 && goes_on(at - 1)) --at;
  std::string joined;
  std::size_t last = at;
  for (; goes_on(last) && last + 1 < lines.size(); ++last) {
    joined += lines[last].substr(0, lines[last].rfind('\\'));
  }
  joined += lines[last];
  const std::size_t comment = joined.rfind("/*");
  const bool is_whole = comment == npos || joined.find("*/", comment) != npos;
  joined = without_c_comments(joined);

  std::string_view text = joined;
  if (consume_word(text, "_Pragma") && consume_word(text, "(") && consume_word(text, "\"")) {
    text = text.substr(0, text.find('"'));
  } else if (!consume_word(text, "#") || !consume_word(text, "pragma")) {
    return std::nullopt;
  }
  if (!consume_word(text, "acc") && !consume_word(text, "omp")) return std::nullopt;
  return DirectiveText{std::string(trimmed(text)), static_cast<int>(at) + 1, is_whole};
}

// A line that starts with `!$acc`, `c$omp` or the like.
struct SentinelLine {
  std::string text;
  bool continues_previous = false;  // as fixed form marks it
  bool goes_on = false;             // as free form does
};

std::optional<SentinelLine> read_sentinel(std::string_view line) {
  constexpr std::size_t kLength = 5;
  std::string_view text = trimmed(line);
  const bool in_first_column = text.data() == line.data();
  const std::string sentinel = binary::lower_case(text.substr(0, kLength));
  if (sentinel.size() < kLength || !(sentinel.ends_with("$acc") || sentinel.ends_with("$omp")) ||
      !(sentinel[0] == '!' || (in_first_column && (sentinel[0] == 'c' || sentinel[0] == '*')))) {
    return std::nullopt;
  }
  text.remove_prefix(kLength);
  SentinelLine read;
  if (in_first_column && !text.empty() && text[0] != ' ' && text[0] != '\t' && text[0] != '&') {
    read.continues_previous = text[0] != '0';
    text.remove_prefix(1);
  }
  read.continues_previous |= text.starts_with('&');
  text = trimmed(text.substr(0, text.find('!')));
  if (!consume(text, "&")) read.text = " ";
  read.goes_on = text.ends_with('&');
  read.text += text.substr(0, text.size() - (read.goes_on ? 1 : 0));
  return read;
}

bool is_preprocessor_line(std::string_view line) { return trimmed(line).starts_with('#'); }

// The next line in that direction that belongs to the same directive as line `from`.
std::optional<std::size_t> neighbour(Lines lines, std::size_t from, int step) {
  for (std::size_t index = from + step; index < lines.size(); index += step) {
    if (read_sentinel(lines[index])) {
      const auto earlier = read_sentinel(lines[std::min(from, index)]);
      const auto later = read_sentinel(lines[std::max(from, index)]);
      if (earlier && later && (earlier->goes_on || later->continues_previous)) return index;
      return std::nullopt;
    }
    const std::string_view text = trimmed(lines[index]);
    const bool is_comment =
        text.empty() || text[0] == '!' || binary::contains("cC*", lines[index].substr(0, 1));
    if (!is_comment && !is_preprocessor_line(text)) break;
  }
  return std::nullopt;
}

std::optional<DirectiveText> fortran_directive_at(Lines lines, std::size_t at) {
  if (!read_sentinel(lines[at])) return std::nullopt;
  while (const std::optional<std::size_t> earlier = neighbour(lines, at, -1)) at = *earlier;
  DirectiveText directive{.first_line = static_cast<int>(at) + 1};
  std::size_t last = at;
  for (std::optional<std::size_t> next = at; next; next = neighbour(lines, last, 1)) {
    last = *next;
    directive.text += read_sentinel(lines[last]).value_or(SentinelLine{}).text;
  }
  directive.text = std::string(trimmed(directive.text));
  directive.is_whole = std::ranges::none_of(lines.subspan(at, last - at), is_preprocessor_line);
  return directive;
}

}  // namespace

std::optional<DirectiveText> directive_text_at(Lines lines, int line, bool fortran) {
  if (line < 1 || line > std::ssize(lines)) return std::nullopt;
  return fortran ? fortran_directive_at(lines, line - 1) : pragma_at(lines, line - 1);
}

}  // namespace nestprof::aggregate::data
