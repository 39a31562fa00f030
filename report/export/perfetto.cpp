#include "report/export/perfetto.h"

#include <fmt/format.h>

#include <ostream>
#include <utility>

#include "report/printable.h"

namespace nestprof::report {
namespace {

// Without control characters, only these two need an escape.
std::string json_text(std::string_view bytes) {
  std::string text = "\"";
  for (const char c : printable_line(bytes)) {
    if (c == '"' || c == '\\') text += '\\';
    text += c;
  }
  return text + '"';
}

// Some releases of Perfetto multiply by 1000 and cut off the rest, which can lose a nanosecond and
// make neighbours overlap. A fifth of a nanosecond more gives every release the same time.
std::string microseconds(Duration time) {
  return fmt::format("{}.{:03}2", time.count() / 1000, time.count() % 1000);
}

}  // namespace

PerfettoWriter::PerfettoWriter(std::ostream& out) : out_(out) { out_ << R"({"traceEvents":[)"; }

void PerfettoWriter::write(std::string_view members) {
  out_ << std::exchange(separator_, ",\n") << R"({"pid":)" << group_ << ',' << members << '}';
}

void PerfettoWriter::begin_group(const std::string& name) {
  group_ = ++last_id_;
  write(fmt::format(R"("ph":"M","name":"process_name","args":{{"name":{}}})", json_text(name)));
}

void PerfettoWriter::add_counter(const std::string& name, std::span<const Level> levels) {
  const std::string text = json_text(name);
  for (const Level& level : levels) {
    write(fmt::format(R"("ph":"C","name":{},"ts":{},"args":{{"threads":{}}})", text,
                      microseconds(level.start), level.threads));
  }
}

void PerfettoWriter::begin_track(const std::string& name, bool nests) {
  track_ = name;
  nests_ = nests;
  lanes_.clear();
}

std::int64_t PerfettoWriter::lane_for(const Slice& slice) {
  const Duration end = slice.start + slice.duration;
  for (auto& [id, ends] : lanes_) {
    while (!ends.empty() && ends.back() <= slice.start) ends.pop_back();
    if (!ends.empty() && !(nests_ && end <= ends.back())) continue;
    ends.push_back(end);
    return id;
  }
  lanes_.push_back({++last_id_, {end}});
  const std::string name =
      lanes_.size() == 1 ? track_ : fmt::format("{}, lane {}", track_, lanes_.size());
  write(fmt::format(R"("tid":{},"ph":"M","name":"thread_name","args":{{"name":{}}})", last_id_,
                    json_text(name)));
  return last_id_;
}

const PerfettoWriter::Members& PerfettoWriter::members_of(const SliceLabel& label) {
  const auto [entry, is_new] = members_.try_emplace(&label);
  Members& members = entry->second;
  if (!is_new) return members;
  members.own =
      fmt::format(R"("name":{},"cat":{})", json_text(label.name), json_text(label.category));
  for (const auto& [key, value] : label.details) {
    if (!members.details.empty()) members.details += ',';
    members.details += json_text(key) + ':' + json_text(value);
  }
  return members;
}

void PerfettoWriter::add_slice(const Slice& slice) {
  const Members& members = members_of(*slice.label);
  std::string text = fmt::format(R"("tid":{},"ph":"X",{},"ts":{},"dur":{},"args":{{{})",
                                 lane_for(slice), members.own, microseconds(slice.start),
                                 microseconds(slice.duration), members.details);
  if (slice.bytes) {
    text += fmt::format(R"({}"bytes":{})", members.details.empty() ? "" : ",", *slice.bytes);
  }
  text += '}';
  // Unlike separate flow events, these can lead from one launch of a graph to all its kernels.
  if (slice.link) {
    text += fmt::format(R"(,"bind_id":"{:#x}","flow_{}":true)", *slice.link,
                        slice.is_cause ? "out" : "in");
  }
  write(text);
}

void PerfettoWriter::finish(const std::vector<std::string>& notices) {
  std::vector<std::string> texts;
  texts.reserve(notices.size());
  for (const std::string& notice : notices) texts.push_back(json_text(notice));
  out_ << fmt::format("\n],\n\"metadata\":{{\"notices\":[{}]}}}}\n", fmt::join(texts, ","));
}

}  // namespace nestprof::report
