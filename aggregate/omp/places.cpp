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

binary::SourceFrame source_at(const Module& module, Address address) {
  const auto frames =
      module.binary ? module.binary->source_frames(address) : std::vector<binary::SourceFrame>{};
  return frames.empty() ? binary::SourceFrame{} : frames.front();
}

const binary::Function* body_of(const Site& site) {
  binary::Binary* binary = site.call->module->binary.get();
  if (site.body_offset == 0 || binary == nullptr) return nullptr;
  const Address entry = site.call->address + 1 + static_cast<std::uint64_t>(site.body_offset);
  const binary::Function* body = binary->function_at(entry);
  return body != nullptr && entry - body->entry <= 1 && body->line_first > 0 ? body : nullptr;
}

// The function that was called at `call`, if it went on to the runtime by a jump.
const binary::Function* tail_caller(const Location& call) {
  binary::Binary* binary = call.module->binary.get();
  const binary::Function* callee = binary != nullptr ? binary->callee(call.address) : nullptr;
  return callee != nullptr && callee->line_first > 0 ? callee : nullptr;
}

void move_to(Place& place, const Directive* directive) {
  if (directive == nullptr) return;
  place.construct = directive->construct;
  place.source.line = directive->line;
  place.last_line = directive->last;
  place.schedule = directive->schedule;
}

class Finder {
 public:
  // The place stays where it is in memory, and is final after `finish`.
  const Place& add(const Site& site) {
    const auto [entry, is_new] = places_.try_emplace(site);
    Place& place = entry->second;
    if (!is_new) return place;
    place.construct =
        site.construct == Construct::kForOrBarrier ? Construct::kBarrier : site.construct;
    place.call = site.region != nullptr ? site.region : site.call;
    if (site.call != nullptr) locate(site, place);
    return place;
  }

  void finish() {
    for (const auto& [key, group] : unsnapped_) {
      std::vector<Call> calls;
      for (const auto& [order, place] : group) calls.push_back({order.second, place->source.line});
      snap(calls, directives(*std::get<0>(key), std::get<2>(key)));
      auto call = calls.begin();
      for (const auto& [order, place] : group) move_to(*place, (call++)->directive);
    }
  }

 private:
  void locate(const Site& site, Place& place) {
    const Module& module = *place.call->module;
    place.source = source_at(module, place.call->address);
    if (const binary::Function* body = body_of(site)) {
      place.source = {body->name, body->file, body->line_first};
      place.last_line = body->line_last;
      Call call{site.construct, body->line_first};
      snap({&call, 1}, directives(module, body->file));
      move_to(place, call.directive);
    } else if (site.region != nullptr) {
      Call region{Construct::kParallel, place.source.line};
      const auto all = directives(module, place.source.file);
      snap({&region, 1}, all);
      if (const Directive* around = region.directive) {
        move_to(place, last_between(site.construct, around->line, around->last, all));
      }
    } else if (const binary::Function* callee = tail_caller(*site.call)) {
      const Directive* last = last_between(site.construct, callee->line_first, callee->line_last,
                                           directives(module, callee->file));
      if (last != nullptr) place.source = {callee->name, callee->file};
      move_to(place, last);
    } else if (place.source.line > 0) {
      unsnapped_[{&module, module.binary->function_at(site.call->address), place.source.file}]
          .emplace(std::pair(site.call->address, site.construct), &place);
    }
  }

  std::span<const Directive> directives(const Module& module, const std::string& file) {
    const auto [entry, is_new] = files_.try_emplace({&module, file});
    const auto* text = is_new && module.binary ? module.binary->source_text(file) : nullptr;
    if (text != nullptr) entry->second = scan_directives(file, *text);
    return entry->second;
  }

  std::map<Site, Place> places_;
  std::map<std::pair<const Module*, std::string>, std::vector<Directive>> files_;
  std::map<std::tuple<const Module*, const binary::Function*, std::string>,
           std::multimap<std::pair<Address, Construct>, Place*>>
      unsnapped_;
};

}  // namespace

std::map<const Account*, Place> find_places(std::span<const Account> accounts) {
  Finder finder;
  std::vector<std::pair<const Account*, const Place*>> found;
  for (const Account& account : accounts) {
    if (account.is<wire::OmpConstruct>())
      found.emplace_back(&account, &finder.add(site_of(account)));
  }
  finder.finish();
  std::map<const Account*, Place> places;
  for (const auto& [account, place] : found) places.emplace(account, *place);
  return places;
}

}  // namespace nestprof::aggregate::omp
