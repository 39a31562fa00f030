#include "inject/vendor_offload/data_regions.h"

#include "inject/keep_errno.h"
#include "inject/lifecycle.h"
#include "inject/vendor_offload/locked.h"

namespace nestprof::inject::offload {
namespace {

struct Opening {
  Construct construct;
  const SourceIdent* ident;
  const void* site;
  std::uint64_t fingerprint;
};

// By the array of bases, which is on the caller's stack. A `target enter data` stays here until
// another directive uses that address.
using Openings = RangeMap<Opening>;

// A region's end has the same types, except that `present` no longer applies.
std::uint64_t fingerprint(const MapList& list) {
  std::uint64_t sum = 0;
  for (int entry = 0; entry < list.count; ++entry) {
    sum = (sum + 1 + (list.types[entry] & ~MapList::kPresent)) * 0x9e3779b97f4a7c15;
  }
  return sum;
}

}  // namespace

TargetDirective open_region(TargetDirective directive) {
  if (!is_profiling()) return directive;
  const KeepErrno keep;
  directive.construct = opening_construct(directive.list);
  const Range key{0, address_of(directive.list.bases)};
  const Opening opening{directive.construct, directive.ident, directive.site,
                        fingerprint(directive.list)};
  const Locked<Openings> openings;
  if (Openings::Entry* const stale = openings->find(key)) {
    stale->value = opening;
  } else {
    openings->insert(key, opening);
  }
  return directive;
}

TargetDirective close_region(const TargetDirective& directive) {
  if (!is_profiling()) return directive;
  const KeepErrno keep;
  const auto entry = Locked<Openings>()->take({0, address_of(directive.list.bases)});
  if (!entry || entry->value.ident != directive.ident ||
      entry->value.fingerprint != fingerprint(directive.list)) {
    return directive;
  }
  return {entry->value.construct, directive.ident, entry->value.site, directive.list, true};
}

}  // namespace nestprof::inject::offload
