#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>

namespace nestprof::collector {

struct Unmap {
  std::size_t size;
  void operator()(std::byte* memory) const { munmap(memory, size); }
};

using MappedMemory = std::unique_ptr<std::byte, Unmap>;

// Shared and writable. Null if it is refused.
inline MappedMemory map_shared(int file, std::size_t size) {
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  return {memory == MAP_FAILED ? nullptr : static_cast<std::byte*>(memory), Unmap{size}};
}

}  // namespace nestprof::collector
