#include "aggregate/tables/topic.h"

namespace nestprof::aggregate {

const Topic& timeline_topic() {
  static const Topic topic;
  return topic;
}

}  // namespace nestprof::aggregate
