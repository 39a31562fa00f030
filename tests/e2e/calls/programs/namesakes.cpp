// Functions that share a name. It is linked with namesake.cpp.
#include "work.h"

#define OPAQUE __attribute__((noinline))

void elsewhere();

namespace heat {
OPAQUE void solve() { work_for(0.1); }

template <int kTenths>
OPAQUE void smooth() {
  work_for(0.1 * kTenths);
}
}  // namespace heat

namespace flow {
OPAQUE void solve() { work_for(0.2); }
}  // namespace flow

OPAQUE static void start() {
  work_for(0.1);
  elsewhere();
  sink = 0;  // so that the call is no jump
}

int main() {
  start();
  heat::solve();
  flow::solve();
  heat::smooth<1>();
  heat::smooth<2>();
}
