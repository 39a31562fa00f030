#pragma once

namespace nestprof::inject {

// Pauses or resumes the collection in this process. It has taken effect on return.
void set_collecting(bool on);

}  // namespace nestprof::inject
