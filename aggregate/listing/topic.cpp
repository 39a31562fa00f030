#include "aggregate/tables/topic.h"

#include "aggregate/listing/listing.h"

namespace nestprof::aggregate {

const Topic& listing_topic() {
  static const Topic topic{.tables = {{"source", source_table}, {"assembly", assembly_table}},
                           .in_full_report = false};
  return topic;
}

}  // namespace nestprof::aggregate
