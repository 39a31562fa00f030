#include "collector/unwind/module_cache.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "collector/descriptor_limit.h"

namespace nestprof::collector {
namespace {

// The kernel maps the same image into every process, this one included.
Descriptor copy_of_vdso(std::size_t size) {
  Descriptor file(memfd_create("vdso", MFD_CLOEXEC));
  const auto* image = reinterpret_cast<const void*>(getauxval(AT_SYSINFO_EHDR));
  return write(file.get(), image, size) > 0 ? std::move(file) : Descriptor();
}

}  // namespace

Module* ModuleCache::open(pid_t pid, const procfs::Mapping& mapping) {
  const bool is_vdso = mapping.path == kVdso;
  if (!is_vdso && (!mapping.path.starts_with('/') || mapping.path.starts_with("/memfd:"))) {
    return nullptr;
  }
  db::part::Module row{.path = mapping.path, .is_program = mapping.path == procfs::program(pid)};
  // Through /proc, the path means what it means to the process, in a container too. The program
  // can be opened even after it was deleted; a deleted library's path may be another file's by now.
  std::string source;
  if (row.is_program) {
    source = fmt::format("/proc/{}/exe", pid);
  } else if (!mapping.is_deleted && !is_vdso) {
    source = fmt::format("/proc/{}/root{}", pid, mapping.path);
  }
  struct stat status {};
  if (stat(source.c_str(), &status) == 0) {
    row.size = status.st_size;
    row.modified_at =
        Timestamp(std::chrono::seconds(status.st_mtim.tv_sec) + Duration(status.st_mtim.tv_nsec));
  } else if (!is_vdso && !mapping.is_deleted && !procfs::is_alive(pid)) {
    return nullptr;  // it ended under us, and the next process will do better
  }

  auto& module = modules_[{row.path, mapping.inode, row.size, row.modified_at}];
  if (!module) {
    row.id = static_cast<db::part::ModuleId>(modules_.size());
    Descriptor file = is_vdso ? copy_of_vdso(mapping.end - mapping.start)
                              : Descriptor(::open(source.c_str(), O_RDONLY | O_CLOEXEC));
    if (!can_keep(file.get(), Need::kImportant)) file = {};
    module = std::make_unique<Module>(std::move(row), std::move(file));
    new_rows_.push_back(module->row());
  }
  return module.get();
}

}  // namespace nestprof::collector
