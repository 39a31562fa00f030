#include "aggregate/advice/heading.h"

#include <filesystem>
#include <regex>

#include "aggregate/binary/text.h"
#include "db/profile/excerpt.h"

namespace nestprof::aggregate::advice {
namespace {

constexpr std::size_t kLongestLine = 500;

bool has(const std::string& text, const char* pattern) {
  return std::regex_search(text.substr(0, kLongestLine), std::regex(pattern, std::regex::icase));
}

}  // namespace

bool is_fortran(const SourceLoop& loop) {
  return binary::lower_case(std::filesystem::path(loop.file).extension().native())
      .starts_with(".f");
}

Heading heading_of(const HotCode& code, const HotLoop& loop) {
  const SourceLoop& source = *loop.source;
  db::Statement upwards = code.analysis.profile.database().query(
      "SELECT text FROM source_line JOIN source_file ON source_file.id = file_id "
      "WHERE module_id = ?1 AND path = ?2 AND line BETWEEN ?3 - ?4 AND ?3 ORDER BY line DESC",
      loop.versions.front()->module_id, source.file, source.line, db::kDirectiveLines);
  std::string text;
  if (!source.line_exact || !upwards.next(text)) return Heading::kPlain;
  if (is_fortran(source) && !has(text, R"(\bdo\b)")) return Heading::kArrayStatement;
  // Clauses may run over several lines, of which only the first names the directive.
  while (upwards.next(text) && !has(text, R"([;{}]|#\s*endif|^\s*(end\s*)?do\b|\$omp\s+end)")) {
    if (has(text, R"((pragma\s+|\$)omp\b.*\bsimd\b)")) return Heading::kSimd;
    if (has(text, R"((pragma\s+|\$)omp\b.*\b(for|do|taskloop)\b)")) return Heading::kShared;
  }
  return Heading::kPlain;
}

}  // namespace nestprof::aggregate::advice
