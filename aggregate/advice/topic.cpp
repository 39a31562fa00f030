#include "aggregate/tables/topic.h"

namespace nestprof::aggregate {

const Topic& advice_topic() {
  static const Topic topic;
  return topic;
}

}  // namespace nestprof::aggregate
