#pragma once

#include <map>
#include <memory>
#include <optional>
#include <unordered_map>

#include "aggregate/merge/categories.h"
#include "aggregate/merge/checkouts.h"
#include "aggregate/merge/contexts.h"
#include "aggregate/merge/locations.h"
#include "aggregate/merge/nests.h"

namespace nestprof::aggregate {

namespace omp {
struct KnownPlaces;
}

// What all parts of a merge share: the tables that describe code.
struct Code {
  Code(const db::Database& database, std::vector<binary::SourceMapping> source_map)
      : modules(database, std::move(source_map)),
        sources(database),
        scopes(database, sources),
        locations(database, scopes, sources),
        nests(database, sources),
        contexts(database),
        checkouts(database) {}

  Modules modules;
  Sources sources;
  Scopes scopes;
  Locations locations;
  Nests nests;
  Contexts contexts;
  Checkouts checkouts;
  std::shared_ptr<omp::KnownPlaces> omp_places;  // made on first use
};

// Turns the frames of one part into the profile's contexts.
class Stacks {
 public:
  struct Leaf {
    db::ContextId context{};
    db::LocationId location{};
    bool truncated = false;
  };

  explicit Stacks(Code& code) : code_(code) {}

  // Callers come first. A frame whose caller is unknown hangs under [truncated].
  void add(const db::part::Frame& frame, const Module& module);

  // For a frame that was sampled; empty if it is unknown.
  std::optional<Leaf> leaf(db::part::FrameId id);

  // That frame and its callers, innermost first.
  std::vector<Location*> calls(std::optional<db::part::FrameId> id) const;

 private:
  struct Frame {
    std::optional<db::part::FrameId> parent;
    Location* location = nullptr;
    std::optional<db::ContextId> above;    // its caller's context
    std::optional<db::ContextId> as_call;  // once it has a callee
    std::optional<db::ContextId> as_leaf;  // once it has a sample
    Attribution attribution;
    Location* user_call = nullptr;         // the nearest frame of the user's code, itself included
    const FunctionScope* named = nullptr;  // the nearest one in its module that has a name
    bool truncated = false;
  };

  std::string_view name(Frame& frame, const Frame* caller);

  Code& code_;
  std::unordered_map<db::part::FrameId, Frame> frames_;
};

}  // namespace nestprof::aggregate
