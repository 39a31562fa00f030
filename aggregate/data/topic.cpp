#include "aggregate/tables/topic.h"

#include <fmt/core.h>

#include "aggregate/data/directive.h"
#include "aggregate/data/findings.h"
#include "aggregate/data/logged.h"
#include "aggregate/data/table.h"
#include "aggregate/tables/wording.h"

namespace nestprof::aggregate {
namespace {

std::vector<Finding> findings(const Analysis& analysis, const Measured& measured) {
  std::vector<Finding> all;
  for (const data::DataRow& row : data::read_rows(analysis.profile, measured.run)) {
    for (Finding& finding : data::find_faults(row, measured.run.elapsed)) {
      all.push_back(std::move(finding));
    }
  }
  return all;
}

std::vector<std::string> notices(const Analysis& analysis, const Measured& measured) {
  if (measured.run.is_imported()) return {};
  std::set<std::string> places;
  for (const data::DataRow& row : data::read_rows(analysis.profile, measured.run)) {
    // gfortran copies its own temporaries, such as array bounds, and they have no names.
    const bool is_temporary =
        row.implicit == true &&
        row.bytes_requested() <= row.sum(&data::Share::calls).value_or(0) * data::kLargestScalar;
    if (!row.subject.has_name() && !is_temporary) places.insert(row.subject.place());
  }
  if (places.empty()) return {};
  places.erase("");
  return {fmt::format(
      "Some variables in data clauses have a number such as #1 for a name{}. For names, build with "
      "-g and leave the sources in place until the profile is merged. If they are still missing, "
      "name each variable in a clause, or build that file with -O0.",
      places.empty() ? "" : ", at " + list_text(places, 3))};
}

void add_to_overview(const Analysis& analysis, Document& document) {
  data::add_to_overview(analysis, document);
  data::add_logged_sentence(analysis, document);
}

}  // namespace

const Topic& data_topic() {
  static const Topic topic{
      {{"data", data::data_table}}, add_to_overview, findings, notices, data::logged_figures()};
  return topic;
}

}  // namespace nestprof::aggregate
