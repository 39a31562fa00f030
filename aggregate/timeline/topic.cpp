#include "aggregate/tables/topic.h"

#include "aggregate/timeline/activity.h"

namespace nestprof::aggregate {

const Topic& timeline_topic() {
  static const Topic topic{.tables = {{"activity", activity_table}}};
  return topic;
}

}  // namespace nestprof::aggregate
