#include "tests/e2e/timeline/timeline.h"

#include <sstream>

#include "db/profile/profile.h"

namespace nestprof::test {

void Timeline::build(const std::string& name, const std::string& compiler) const {
  must(compiler + " -O2 -g -fopenmp -I$SOURCES/../.. $SOURCES/../e2e/timeline/programs/" + name +
       ".c -o " + name);
}

std::vector<Span> Timeline::spans(const std::string& printed) const {
  const db::Profile profile(folder_ / "job.db");
  const Duration began =
      profile.database().value<Duration>("SELECT min(started_at) FROM part").value_or(Duration());
  std::vector<Span> found;
  std::istringstream lines(printed);
  std::string name;
  for (std::int64_t start = 0, end = 0; lines >> name >> start >> end;) {
    found.push_back({name, seconds(Duration(start) - began), seconds(Duration(end) - began)});
  }
  return found;
}

JsonTable Timeline::events(const std::string& options, const std::string& filter) const {
  return parse_table(must("nestprof export job.db -o job.json " + options + R"jq(
    jq '.traceEvents
      | (map(select(.ph == "M") | {key: "\(.tid // .pid)", value: .args.name}) | from_entries) as $names
      | map(.group = $names["\(.pid)"] | .start = (.ts // 0) / 1e6 | )jq" +
                          filter + ")' job.json"));
}

JsonTable Timeline::slices(const std::string& options) const {
  return events(options, R"jq(select(.ph == "X") | {group, track: $names["\(.tid)"], name, cat,
    start, "end": ((.ts + .dur) / 1e6), bytes: .args.bytes,
    cause: (if .flow_out then .bind_id else null end),
    effect: (if .flow_in then .bind_id else null end)})jq");
}

JsonTable Timeline::levels(const std::string& options) const {
  return events(options,
                R"jq(select(.ph == "C") | {group, name, start, threads: .args.threads})jq");
}

}  // namespace nestprof::test
