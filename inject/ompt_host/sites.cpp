#include "inject/ompt_host/sites.h"

#include <link.h>

#include <cstring>
#include <span>

namespace nestprof::inject::ompt {

AddressRange runtime_code;
AddressRange our_code;

namespace {

struct Segment {
  const void* address;
  AddressRange range;
  const char* file;
};

Segment segment_of(const void* address) {
  Segment found{address, {}, ""};
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* data) {
        auto& wanted = *static_cast<Segment*>(data);
        for (const auto& header : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
          const AddressRange range{library->dlpi_addr + header.p_vaddr, header.p_memsz};
          if (header.p_type != PT_LOAD || !range.holds(wanted.address)) continue;
          wanted = {wanted.address, range, library->dlpi_name};
          return 1;
        }
        return 0;
      },
      &found);
  return found;
}

}  // namespace

void find_code_ranges(const void* in_runtime) {
  our_code = segment_of(reinterpret_cast<const void*>(&find_code_ranges)).range;
  // A runtime that was linked statically shares its segment with the program.
  const Segment runtime = segment_of(in_runtime);
  if (std::strstr(basename(runtime.file), "omp") != nullptr) runtime_code = runtime.range;
}

}  // namespace nestprof::inject::ompt
