#include "inject/openmp/runtime.h"

#include <link.h>
#include <pthread.h>

#include <cstdlib>
#include <cstring>
#include <new>

#include "inject/keep_errno.h"
#include "inject/lifecycle.h"
#include "inject/next.h"
#include "inject/openmp/team.h"

namespace nestprof::inject::openmp {

std::atomic<const Runtime*> global_runtime;

namespace {

#define NESTPROF_NAME(name, arguments, handler) #name,
constexpr std::array<const char*, kEntryCount> kNames = {NESTPROF_GOMP_ENTRIES(NESTPROF_NAME)};

constexpr Runtime kNoRuntime{};

struct Segment {
  Word start;
  Word size;

  bool holds(const void* code) const { return reinterpret_cast<Word>(code) - start < size; }
};

struct Client {
  Segment code;
  Runtime runtime;
  const Client* next;
};

std::atomic<const Client*> clients;

struct Survey {
  const void* code;
  Segment segment;  // the one that holds `code`
  int runtimes;
};

// Unlike dladdr, this does not wait for a dlopen that is running constructors.
Survey survey_modules(const void* code) {
  Survey result{code, {reinterpret_cast<Word>(code), 1}, 0};
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t /*size*/, void* context) {
        Survey& survey = *static_cast<Survey*>(context);
        for (const char* name : {"libgomp", "libomp.", "libomp-", "libomp5", "libiomp", "nvomp"}) {
          if (std::strstr(module->dlpi_name, name) != nullptr) ++survey.runtimes;
        }
        for (int i = 0; i < module->dlpi_phnum; ++i) {
          const auto& header = module->dlpi_phdr[i];
          const Segment segment{module->dlpi_addr + header.p_vaddr, header.p_memsz};
          if (header.p_type == PT_LOAD && segment.holds(survey.code)) survey.segment = segment;
        }
        return 0;
      },
      &result);
  return result;
}

Segment our_code;

void find_our_code() { our_code = survey_modules(reinterpret_cast<void*>(run_body)).segment; }

Runtime read_runtime(void* library) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_our_code);
  Runtime runtime{};
  for (std::size_t i = 0; i < kEntryCount; ++i) runtime.functions[i] = dlsym(library, kNames[i]);
  void* thread_number = dlsym(library, "omp_get_thread_num");
  runtime.thread_number = reinterpret_cast<int (*)()>(thread_number);
  runtime.team_size = reinterpret_cast<int (*)()>(dlsym(library, "omp_get_num_threads"));
  const void* only_gccs = dlsym(library, "GOMP_PLUGIN_malloc");
  start_process();  // a library's constructor may run before ours
  runtime.recorded =
      only_gccs != nullptr && in_one_module(only_gccs, thread_number) && is_profiling();
  dlerror();  // our failed searches are not the program's
  return runtime;
}

Runtime ask_loader(Entry entry, const void* code, bool& is_global) {
  const void* definition = find_definition(kNames[entry], code, is_global);
  if (is_global) return read_runtime(RTLD_NEXT);
  Dl_info found{};
  if (dladdr(definition, &found) == 0) return kNoRuntime;
  void* library = dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD);  // kept open, as we keep these
  return library != nullptr ? read_runtime(library) : kNoRuntime;
}

const Client* add_client(Segment code, const Runtime& runtime) {
  void* memory = std::malloc(sizeof(Client));
  if (memory == nullptr) return nullptr;
  auto* client = new (memory) Client{code, runtime, clients};
  while (!clients.compare_exchange_weak(client->next, client)) {
  }
  return client;
}

// Null unless the thread is in a team.
const Runtime* teams_runtime() {
  if (member.runtime != nullptr) return member.runtime;
  const Client* latest = clients;
  return thread_book.number_plus_one > 1 && latest != nullptr ? &latest->runtime : nullptr;
}

const Runtime& resolve(Entry entry, const void* code) {
  const KeepErrno keep;
  const Survey survey = survey_modules(code);
  const Runtime* known = survey.runtimes == 1 ? teams_runtime() : nullptr;
  bool is_global = false;
  const Client* client =
      add_client(survey.segment, known != nullptr ? *known : ask_loader(entry, code, is_global));
  if (client == nullptr) return kNoRuntime;
  const Runtime& runtime = client->runtime;
  const void* inside = runtime.functions[k_GOMP_barrier];
  if (inside == nullptr || known != nullptr) return runtime;
  if (is_global && client->next == nullptr) {
    global_runtime = &runtime;  // not later: code that was bound to a private one stays with it
  } else {
    add_client(survey_modules(inside).segment, runtime);  // a body's tail calls return into it
  }
  return runtime;
}

Word give_zero() { return 0; }

}  // namespace

const Runtime& find_runtime(Entry entry, const void* code) {
  if (member.runtime != nullptr && is_ours(code)) return *member.runtime;
  for (const Client* client = clients; client != nullptr; client = client->next) {
    if (client->code.holds(code)) return client->runtime;
  }
  return resolve(entry, code);
}

void* find_stray(Entry entry, const void* code) {
  bool is_global = false;
  void* definition = find_definition(kNames[entry], code, is_global);
  return definition != nullptr ? definition : reinterpret_cast<void*>(give_zero);
}

bool is_ours(const void* code) { return our_code.holds(code); }

bool in_one_module(const void* first, const void* second) {
  return survey_modules(first).segment.holds(second);
}

}  // namespace nestprof::inject::openmp
