#include "aggregate/compare/align.h"

#include "aggregate/compare/listed.h"
#include "db/error.h"

namespace nestprof::aggregate::compare {
namespace {

// Of the time in a function's loops. A smaller loop may have no sample on the other side.
constexpr double kTellingShare = 0.02;

using Loops = std::map<std::string, std::vector<const Item*>>;  // by function

Loops loops_of(const Build& build) {
  Loops loops;
  for (const Item& item : build.items) {
    if (item.kind == Kind::kLoop) loops[item.function].push_back(&item);
  }
  return loops;
}

std::string stem_of(const Item& loop) {
  return loop.file_name().substr(0, loop.file_name().find('.'));
}

// Some Fortran compilers join module and procedure by an underscore, which a symbol alone does not
// tell from others.
void take_off_modules(Build& stated, const Build& measured) {
  const Loops known = loops_of(measured);
  std::map<std::string, std::string> names;
  for (const auto& [name, loops] : loops_of(stated)) {
    for (std::size_t at = name.find('_'); at != std::string::npos && !known.contains(name);
         at = name.find('_', at + 1)) {
      const auto other = known.find(name.substr(at + 1));
      if (other != known.end() && stem_of(*other->second.front()) == stem_of(*loops.front())) {
        names.try_emplace(name, other->first);
      }
    }
  }
  for (Item& item : stated.items) {
    const auto found = names.find(item.function);
    if (found != names.end()) item.function = found->second;
  }
}

const Item* innermost_around(const Item& loop, const std::vector<const Item*>& statements) {
  const Item* found = nullptr;
  for (const Item* statement : statements) {
    if (statement->holds(loop) && (found == nullptr || found->line < statement->line))
      found = statement;
  }
  return found;
}

double telling_time(const std::vector<const Item*>& loops) {
  double sum = 0;
  for (const Item* loop : loops) sum += mean(loop->time);
  return kTellingShare * sum;
}

// Lines that have moved, as by an edit or a preprocessor, leave a loop of either side alone.
bool fit(const std::vector<const Item*>& stated, const std::vector<const Item*>& measured) {
  std::set<const Item*> reached;
  const double stated_least = telling_time(stated);
  for (const Item* loop : stated) {
    const Item* around = innermost_around(*loop, measured);
    if (around == nullptr && mean(loop->time) > stated_least) return false;
    if (mean(loop->time) > 0) reached.insert(around);
  }
  const double least = telling_time(measured);
  return std::ranges::all_of(measured, [&](const Item* loop) {
    return mean(loop->time) <= least || reached.contains(loop);
  });
}

void sum_equals(std::vector<Item>& items) {
  std::map<std::tuple<Kind, std::string, std::string, std::string, std::optional<int>>, std::size_t>
      known;
  std::vector<Item> kept;
  for (const Item& item : items) {
    const auto [entry, is_new] = known.try_emplace(
        std::tuple(item.kind, item.name, item.function, item.file, item.line), kept.size());
    if (is_new) {
      kept.push_back(item);
    } else {
      add(kept[entry->second].time, item.time);
    }
  }
  items = std::move(kept);
}

}  // namespace

Footing footing_of(const std::set<Basis>& bases) {
  if (bases.contains(Basis::kCounts)) {
    throw Error(
        "CIVL's dump holds counts of stacks and no times, so it cannot be compared. "
        "`nestprof report` shows it.");
  }
  if (bases.contains(Basis::kEvents) && bases.contains(Basis::kFigures)) {
    throw Error(
        "an offload runtime's log knows only the GPU, and MAQAO's table only the CPU, so "
        "they have nothing to compare.");
  }
  if (bases.contains(Basis::kFigures)) return Footing::kTables;
  if (!bases.contains(Basis::kEvents)) return Footing::kStacks;
  return bases.size() == 1 ? Footing::kEvents : Footing::kBytes;
}

std::set<std::string> align(Build& stated, const Build& measured) {
  take_off_modules(stated, measured);
  Loops theirs = loops_of(measured);
  Loops own = loops_of(stated);
  std::set<std::string> unfit;
  for (const Item& item : stated.items) own.try_emplace(item.function);
  for (const auto& [function, loops] : own) {
    const auto statements = theirs.find(function);
    if (statements != theirs.end() && !fit(loops, statements->second)) unfit.insert(function);
  }
  drop_loops(stated, unfit);
  for (Item& item : stated.items) {
    if (item.kind != Kind::kLoop) continue;
    if (const Item* around = innermost_around(item, theirs[item.function])) {
      item.file = around->file;
      item.line = around->line;
      item.line_last = around->line_last;
      item.binary = around->binary;  // which makes the two a match
    }
  }
  sum_equals(stated.items);
  link_listed_items(stated.items);
  return unfit;
}

void drop_loops(Build& build, const std::set<std::string>& functions) {
  std::erase_if(build.items, [&](const Item& item) {
    return item.kind == Kind::kLoop && functions.contains(item.function);
  });
  link_listed_items(build.items);
}

}  // namespace nestprof::aggregate::compare
