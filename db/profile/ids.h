#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// The keys of a profile's rows. Named values are rows that schema.sql makes.
namespace nestprof::db {

enum class RunId : std::int64_t {};
enum class PartId : std::int64_t {};
enum class ProcessId : std::int64_t {};
enum class ThreadId : std::int64_t {};
enum class ModuleId : std::int64_t {};
enum class FileId : std::int64_t {};
enum class SourceLoopId : std::int64_t {};
enum class LocationId : std::int64_t {};
enum class NestId : std::int64_t {};
enum class ScopeId : std::int64_t { kKernel = 1, kUnsampled = 2 };
enum class ContextId : std::int64_t { kKernel = 1, kUnsampled = 2, kTruncated = 3 };

enum class Category {
  kExe,
  kOmp,
  kMpi,
  kCuda,
  kMath,
  kMemory,
  kString,
  kIo,
  kPthread,
  kSystem,
  kOthers,
};

inline constexpr std::array<std::string_view, 11> kCategoryNames = {
    "Exe", "OMP", "MPI", "CUDA", "Math", "Memory", "String", "IO", "Pthread", "System", "Others"};

inline std::string_view name_of(Category category) {
  return kCategoryNames.at(static_cast<std::size_t>(category));
}

}  // namespace nestprof::db
