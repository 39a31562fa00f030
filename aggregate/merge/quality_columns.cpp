#include "aggregate/merge/quality_columns.h"

#include <fmt/format.h>

namespace nestprof::aggregate {
namespace {

constexpr std::string_view kBetweenCauses = ", ";
constexpr std::string_view kBetweenCallees = "; ";  // a template's name may hold commas

// The members that are numbers, in the order of their columns.
constexpr std::string_view kNumberColumns =
    "vectorised, instructions, branches, flops, bytes_loaded, bytes_stored, fmas, divisions, "
    "integer_divisions, square_roots, gathers, scatters, conversions, calls, checks_errno, spills, "
    "element_bits, unoptimised";

auto numbers_of(auto& q) {
  return std::tie(q.vectorised, q.instructions, q.branches, q.flops, q.bytes_loaded, q.bytes_stored,
                  q.fmas, q.divisions, q.integer_divisions, q.square_roots, q.gathers, q.scatters,
                  q.conversions, q.calls, q.checks_errno, q.spills, q.element_bits, q.unoptimised);
}

std::vector<std::string> split(std::string_view text, std::string_view separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(text.substr(start, end - start));
    start = end + separator.size();
  }
  return parts;
}

template <typename Enum>
std::optional<Enum> named(const auto& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

std::string causes_text(const binary::Quality& quality) {
  std::vector<std::string_view> names(quality.causes.size());
  std::ranges::transform(quality.causes, names.begin(), [](auto cause) { return name_of(cause); });
  return fmt::to_string(fmt::join(names, kBetweenCauses));
}

std::string callees_text(const binary::Quality& quality) {
  return fmt::to_string(fmt::join(quality.callees, kBetweenCallees));
}

void write_quality(const db::Database& database, db::ScopeId loop, const binary::Quality& quality) {
  static const std::string sql = fmt::format(
      "UPDATE scope SET (version, causes, callees, instruction_set, {}) = "
      "(nullif(?, ''), nullif(?, ''), nullif(?, ''), nullif(?, ''), {}) WHERE id = ?",
      kNumberColumns,
      fmt::join(std::string(std::tuple_size_v<decltype(numbers_of(quality))>, '?'), ", "));
  std::apply(
      [&](const auto&... numbers) {
        database.run(sql, name_of(quality.version), causes_text(quality), callees_text(quality),
                     name_of(quality.instruction_set), numbers..., loop);
      },
      numbers_of(quality));
}

std::unordered_map<db::ScopeId, binary::Quality> read_qualities(const db::Database& database) {
  db::Statement select = database.query(
      fmt::format("SELECT id, version, causes, callees, instruction_set, {} FROM scope "
                  "WHERE instructions IS NOT NULL",
                  kNumberColumns));
  db::ScopeId id{};
  std::string version;
  std::string causes;
  std::string callees;
  std::string set;
  const auto next = [&](auto&... numbers) {
    return select.next(id, version, causes, callees, set, numbers...);
  };
  std::unordered_map<db::ScopeId, binary::Quality> qualities;
  for (binary::Quality read; std::apply(next, numbers_of(read));) {
    binary::Quality& quality = qualities[id] = read;
    quality.version =
        named<binary::Version>(binary::kVersionNames, version).value_or(binary::Version::kPlain);
    quality.instruction_set = named<binary::InstructionSet>(binary::kInstructionSetNames, set)
                                  .value_or(binary::InstructionSet::kNone);
    quality.callees = split(callees, kBetweenCallees);
    for (const std::string& name : split(causes, kBetweenCauses)) {
      const auto cause = named<binary::Cause>(binary::kCauseNames, name);
      if (cause) quality.causes.push_back(*cause);
    }
  }
  return qualities;
}

}  // namespace nestprof::aggregate
