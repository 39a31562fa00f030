#include "report/export/perfetto.h"

#include <gtest/gtest.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

namespace nestprof::report {
namespace {

using nlohmann::json;
using Spans = std::vector<std::pair<std::int64_t, std::int64_t>>;

json timeline(const Spans& spans, bool nests, const std::string& text = "a") {
  std::ostringstream out;
  PerfettoWriter writer(out);
  const SliceLabel label{text, "kernel", {{"function", text}}};
  writer.begin_group(text);
  writer.begin_track(text, nests);
  for (const auto& [start, end] : spans) {
    writer.add_slice({&label, Duration(start), Duration(end - start)});
  }
  writer.finish({text});
  return json::parse(out.str());
}

std::vector<std::string> tracks_of_slices(const json& file) {
  std::map<int, std::string> names;
  std::vector<std::string> tracks;
  for (const json& event : file["traceEvents"]) {
    if (event["name"] == "thread_name") names[event["tid"]] = event["args"]["name"];
    if (event["ph"] == "X") tracks.push_back(names.at(event["tid"]));
  }
  return tracks;
}

TEST(Perfetto, ASliceThatWouldCrossAnotherGoesToALaneOfItsOwn) {
  const Spans spans = {{0, 10}, {2, 10}, {5, 15}, {10, 20}};
  EXPECT_EQ(tracks_of_slices(timeline(spans, true)),
            (std::vector<std::string>{"a", "a", "a, lane 2", "a"}));
  EXPECT_EQ(tracks_of_slices(timeline(spans, false)),
            (std::vector<std::string>{"a", "a, lane 2", "a, lane 3", "a"}));
}

TEST(Perfetto, NanosecondsSurviveAReaderThatRoundsAndOneThatCutsOff) {
  constexpr std::int64_t kWeek = 7 * 86'400'000'000'000;
  Spans spans;
  for (std::int64_t time = 1; time < kWeek; time += time / 50 + 1) spans.emplace_back(time, time);
  const json events = timeline(spans, true)["traceEvents"];
  for (std::size_t index = 0; index < spans.size(); ++index) {
    const double read = events.at(index + 2)["ts"].get<double>() * 1000;
    ASSERT_EQ(std::llround(read), spans[index].first);
    ASSERT_EQ(static_cast<std::int64_t>(read), spans[index].first);
  }
}

TEST(Perfetto, AnyBytesInANameStayText) {
  const json file = timeline({{0, 1}}, true, "\"},\\\n\x1b\xff</script>");
  const std::string shown = "\"},\\ \ufffd\ufffd</script>";
  EXPECT_EQ(file["traceEvents"][0]["args"]["name"], shown);
  EXPECT_EQ(tracks_of_slices(file).at(0), shown);
  EXPECT_EQ(file["traceEvents"][2]["name"], shown);
  EXPECT_EQ(file["traceEvents"][2]["args"]["function"], shown);
  EXPECT_EQ(file["metadata"]["notices"][0], shown);
}

}  // namespace
}  // namespace nestprof::report
