#include "aggregate/omp/places.h"

#include "aggregate/omp/snapping.h"

namespace nestprof::aggregate::omp {
namespace {

using wire::Construct;

// What accounts of one construct have in common, whatever their thread.
struct Site {
  Construct construct{};
  const Location* call = nullptr;
  std::int64_t body_offset = 0;
  const Location* region = nullptr;  // only where `call` is in the runtime, after a tail call

  friend auto operator<=>(const Site&, const Site&) = default;
};

Site site_of(const Account& account) {
  Site site{static_cast<Construct>(account.row->variant)};
  if (account.sites.empty()) return site;
  site.call = account.sites[0];
  site.body_offset = account.as<wire::OmpConstruct>().body_offset.value;
  if (account.sites.size() > 1 && site.call->module->category == db::Category::kOmp) {
    site.region = account.sites[1];
  }
  return site;
}

const binary::Function* body_of(const Site& site) {
  if (site.body_offset == 0) return nullptr;
  const Address entry = site.call->address + 1 + static_cast<std::uint64_t>(site.body_offset);
  const binary::Function* body = site.call->module->binary->function_at(entry);
  return body != nullptr && entry - body->entry <= 1 && body->line_first > 0 ? body : nullptr;
}

// Finds where the calls of one binary are written.
class Finder {
 public:
  explicit Finder(binary::Binary& binary) : binary_(binary), sources_(binary) {}

  void locate(const Site& site, Place& place) {
    const Address address = place.call->address;
    const binary::Function* function = binary_.function_at(address);
    if (function == nullptr) return;
    place.source = {function->name, function->file};
    if (site.region != nullptr) return settle(place, last_of_region(site.construct, address));
    const binary::Function* body = body_of(site);
    if (body == nullptr) return settle(place, origins_at(site.construct, address));
    settle(place, origin_of_body(*body, sources_));
    if (place.extents.empty()) place.extents = {{body->file, body->line_first, body->line_last}};
  }

 private:
  struct Snapped {
    RuntimeCalls calls;
    std::vector<Origins> origins;
  };

  const Snapped& snapped(const binary::Function& function) {
    auto known = functions_.find(&function);
    if (known != functions_.end()) return known->second;
    Snapped added{RuntimeCalls(binary_, function)};
    added.origins = snap(binary_, function, added.calls, sources_);
    return functions_.emplace(&function, std::move(added)).first->second;
  }

  // A function that ends in a call to the runtime jumps there, and leaves no return address.
  Origins of_tail_calls(Construct construct, const binary::Function& function) {
    const Snapped& code = snapped(function);
    Origins found;
    for (std::size_t at = 0; at < code.origins.size(); ++at) {
      const RuntimeCall& call = code.calls.all()[at];
      const bool is_barrier = call.construct == Construct::kForOrBarrier;
      const bool fits =
          call.construct == construct || (is_barrier && construct == Construct::kBarrier);
      if (!call.is_tail || !call.is_entry || !fits) continue;
      if (code.origins[at].empty()) return {};
      std::ranges::copy(code.origins[at], std::back_inserter(found));
    }
    return found;
  }

  Origins origins_at(Construct construct, Address address) {
    const binary::Function& function = *binary_.function_at(address);
    if (address == function.entry) return of_tail_calls(construct, function);
    if (const binary::Function* callee = binary_.callee(address)) {
      Origins found = of_tail_calls(construct, *callee);
      if (!found.empty() || callee->line_first > 0) return found;
    }
    const std::string name = binary_.callee_name(address).value_or("");
    if (name.starts_with("GOMP_")) {
      const Snapped& code = snapped(function);
      const auto node = code.calls.flow().node_at(address);
      const auto at = node ? code.calls.index_of(*node) : std::nullopt;
      return at ? code.origins[*at] : Origins{};
    }
    const binary::SourceFrame source = binary_.source_frames(address).front();
    if (source.line == 0) return {};
    // Any other callee went on to the runtime by a jump, and its caller's line is not the place.
    const Origin origin = origin_at(construct, source, sources_);
    const bool is_runtime = name.starts_with("__kmp") || name.starts_with("omp_");
    return is_runtime || origin.directive != nullptr ? Origins{origin} : Origins{};
  }

  Origins last_of_region(Construct construct, Address fork) {
    Origins regions = origins_at(Construct::kParallel, fork);
    const Directive* last =
        regions.size() == 1 ? last_in(regions[0], construct, sources_) : nullptr;
    if (last == nullptr) return {};
    regions[0].source.line = last->line;
    regions[0].directive = last;
    return regions;
  }

  // Takes what the origins agree on.
  static void settle(Place& place, const Origins& origins) {
    if (origins.empty()) return;
    const Origin& first = origins.front();
    const auto all_have = [&](auto Directive::*member) {
      return std::ranges::all_of(origins, [&](const Origin& origin) {
        return origin.directive != nullptr && origin.directive->*member == first.directive->*member;
      });
    };
    place.source = first.source;
    // The wait at the end of a `taskloop` is not a task.
    if (all_have(&Directive::construct) && place.construct != Construct::kTaskwait) {
      place.construct = first.directive->construct;
    }
    if (all_have(&Directive::schedule)) place.schedule = first.directive->schedule;
    for (const auto& [source, directive] : origins) {
      if (source.line != first.source.line || source.file != first.source.file)
        place.source.line = 0;
      if (directive != nullptr && place.construct == directive->construct) {
        place.extents.push_back({source.file, directive->line, directive->last});
      }
    }
  }

  binary::Binary& binary_;
  SourceDirectives sources_;
  std::map<const binary::Function*, Snapped> functions_;
};

}  // namespace

struct KnownPlaces {
  std::map<const binary::Binary*, Finder> finders;
  // A later part may bring a binary that an earlier one lacked.
  std::map<std::pair<Site, const binary::Binary*>, Place> by_site;
};

std::map<const Account*, const Place*> find_places(Code& code, std::span<const Account> accounts) {
  if (!code.omp_places) code.omp_places = std::make_shared<KnownPlaces>();
  auto& [finders, by_site] = *code.omp_places;
  std::map<const Account*, const Place*> places;
  for (const Account& account : accounts) {
    if (!account.is<wire::OmpConstruct>()) continue;
    const Site site = site_of(account);
    const Location* call = site.region != nullptr ? site.region : site.call;
    binary::Binary* binary = call != nullptr ? call->module->binary.get() : nullptr;
    const auto [entry, is_new] = by_site.try_emplace({site, binary});
    Place& place = entry->second;
    if (is_new) {
      place.construct =
          site.construct == Construct::kForOrBarrier ? Construct::kBarrier : site.construct;
      place.call = call;
      if (binary != nullptr) {
        finders.try_emplace(binary, *binary).first->second.locate(site, place);
      }
    }
    places.emplace_hint(places.end(), &account, &place);
  }
  return places;
}

}  // namespace nestprof::aggregate::omp
