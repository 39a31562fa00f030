#include "inject/cuda/cupti_library.h"

#include <dlfcn.h>
#include <link.h>

#include <cstdlib>
#include <stdexcept>
#include <vector>

namespace nestprof::cuda {
namespace {

// The path of a loaded library whose file name starts so, or empty.
std::string loaded(std::string_view name) {
  struct Search {
    std::string_view name;
    const char* path;
  } search{name, ""};
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* data) {
        auto& wanted = *static_cast<Search*>(data);
        const std::string_view path = library->dlpi_name;
        if (!path.substr(path.rfind('/') + 1).starts_with(wanted.name)) return 0;
        wanted.path = library->dlpi_name;
        return 1;
      },
      &search);
  return search.path;
}

std::vector<std::string> candidates() {
  // Two copies in one process would both claim the driver.
  if (std::string own = loaded("libcupti.so"); !own.empty()) return {own};
  const char* chosen = std::getenv("NESTPROF_CUPTI");
  if (chosen != nullptr && *chosen != '\0') return {chosen};

  std::vector<std::string> paths;
  for (const std::string major : {"13", "12"}) {
    const std::string runtime = loaded("libcudart.so." + major);
    if (runtime.empty()) continue;
    // As conda, NVIDIA's installer (by either of its paths) and Python's wheels lay it out.
    for (const char* folder :
         {"", "../extras/CUPTI/lib64/", "../../../extras/CUPTI/lib64/", "../../cuda_cupti/lib/"}) {
      paths.push_back(runtime.substr(0, runtime.rfind('/') + 1) + folder + "libcupti.so." + major);
    }
  }
  paths.insert(paths.end(), {"libcupti.so.13", "libcupti.so.12", NESTPROF_TOOLKIT_CUPTI});
  return paths;
}

void* load(std::string& found) {
  std::string reason;
  for (const std::string& path : candidates()) {
    if (void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
      found = path;
      return library;
    }
    const char* error = dlerror();
    if (reason.empty() && error != nullptr) reason = error;
  }
  throw std::runtime_error("CUPTI could not be loaded (" + reason +
                           "). Set NESTPROF_CUPTI to the libcupti.so of your CUDA toolkit.");
}

}  // namespace

Cupti::Cupti() {
  void* library = load(path);
  const auto bind = [&]<typename Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(library, name));
    if (function != nullptr) return;
    throw std::runtime_error(path + " lacks " + name +
                             ". Set NESTPROF_CUPTI to the libcupti.so of CUDA 12 or later.");
  };
  bind(subscribe, "cuptiSubscribe");
  bind(unsubscribe, "cuptiUnsubscribe");
  bind(enable_callback, "cuptiEnableCallback");
  bind(callback_name, "cuptiGetCallbackName");
  bind(result_string, "cuptiGetResultString");
  bind(register_clock, "cuptiActivityRegisterTimestampCallback");
  bind(register_buffers, "cuptiActivityRegisterCallbacks");
  bind(enable, "cuptiActivityEnable");
  bind(configure_migrations, "cuptiActivityConfigureUnifiedMemoryCounter");
  bind(flush, "cuptiActivityFlushAll");
  bind(next_record, "cuptiActivityGetNextRecord");
  bind(dropped_records, "cuptiActivityGetNumDroppedRecords");
}

std::string Cupti::describe(CUptiResult result) const {
  const char* text = nullptr;
  if (result_string(result, &text) == CUPTI_SUCCESS && text != nullptr) return text;
  return "error " + std::to_string(result);
}

}  // namespace nestprof::cuda
