#pragma once

#include <string>

#include "db/descriptor.h"
#include "inject/settings.h"

namespace nestprof::collector {

// Collects from the clients of `listener` into a new part, until the last of them has gone.
void serve(Descriptor listener, const wire::Settings& settings, const std::string& step);

}  // namespace nestprof::collector
