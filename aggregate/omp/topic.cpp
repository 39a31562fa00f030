#include "aggregate/tables/topic.h"

#include "aggregate/omp/tables.h"

namespace nestprof::aggregate {

const Topic& omp_topic() {
  static const Topic topic{{{"omp", omp::omp_table}, {"omp-threads", omp::omp_threads_table}}};
  return topic;
}

}  // namespace nestprof::aggregate
