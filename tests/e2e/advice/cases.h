#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace nestprof::test {

// A loop of examples/slow_loops.c, built so that it earns a finding, and built as that advises.
struct AdviceCase {
  std::string name;
  std::string loop;
  std::string kind;
  std::string before;
  std::string advises;  // words of the finding
  std::string after;
  std::string needs;  // a flag in /proc/cpuinfo

  static std::string build(const std::string& compiler, const std::string& program) {
    return compiler + " -g '" NESTPROF_SOURCE_DIR "/examples/slow_loops.c' -lm -o " + program;
  }
  std::string cpu_check() const {
    return "grep -qw '" + (needs.empty() ? "sse2" : needs) + "' /proc/cpuinfo";
  }
};

inline std::ostream& operator<<(std::ostream& out, const AdviceCase& one) {
  return out << one.name;
}

inline std::vector<AdviceCase> advice_cases() {
  const std::string clang = "clang -grecord-command-line ";
  return {
      {"NoOptimisation", "polynomial", "not-optimised", "gcc", "-O2 or -O3", "gcc -O2"},
      {"NoOptimisationAndNoRecordOfFlags", "polynomial", "not-optimised", "clang", "on the stack",
       "clang -O2"},
      {"LowLevel", "polynomial", "not-vectorised", "gcc -O2", "Try -O3", "gcc -O3"},
      {"VectoriserOff", "polynomial", "not-vectorised", clang + "-O2 -fno-vectorize",
       "built with -fno-vectorize", clang + "-O2"},
      {"Reduction", "sum", "not-vectorised", clang + "-O2",
       "`#pragma omp simd reduction(...)` before it and build with -fopenmp-simd",
       clang + "-O2 -fopenmp-simd -DMENDED"},
      {"OrderedSum", "sum", "ordered-sum", "gcc -O3", "-fopenmp-simd",
       "gcc -O3 -fopenmp-simd -DMENDED"},
      {"Errno", "lengths", "not-vectorised", "gcc -O3", "-fno-math-errno",
       "gcc -O3 -fno-math-errno"},
      {"VectorMathsOfGcc", "waves", "not-vectorised", "gcc -O3", "it calls sin. Try -ffast-math",
       "gcc -O3 -ffast-math"},
      {"VectorMathsOfClang", "waves", "not-vectorised", clang + "-O2",
       "Try -fno-math-errno -fveclib=libmvec", clang + "-O2 -fno-math-errno -fveclib=libmvec"},
      {"GenericCpu", "polynomial", "generic-cpu", "gcc -O3", "-march=native",
       "gcc -O3 -march=native", "avx2"},
      {"PreferredWidth", "polynomial", "narrow-vectors",
       "gcc -O3 -march=haswell -mprefer-vector-width=128", "without -mprefer-vector-width=128",
       "gcc -O3 -march=native -mprefer-vector-width=512", "avx2"},
      {"HalfOfAvx512", "polynomial", "narrow-vectors", "gcc -O3 -march=skylake-avx512",
       "-mprefer-vector-width=512", "gcc -O3 -march=skylake-avx512 -mprefer-vector-width=512",
       "avx512vl"},
      {"RemainderLoop", "rows", "remainder", clang + "-O2", "merge it with the loop around it",
       clang + "-O2 -DMENDED"},
      {"UnrolledRemainder", "rows", "remainder", "gcc -O3 -mavx2",
       "merge it with the loop around it", "gcc -O3 -mavx2 -DMENDED", "avx2"},
      {"Overlap", "overlap", "scalar-fallback", "gcc -O3", "arrays overlap", "gcc -O3 -DMENDED"},
      {"Division", "divide", "division", "gcc -O3", "reciprocal", "gcc -O3 -DMENDED"},
      {"Root", "near", "square-root", "gcc -O3 -fno-math-errno", "compare squares",
       "gcc -O3 -fno-math-errno -DMENDED"},
      {"Power", "cubes", "library-call", "gcc -O3", "in pow. For a small whole exponent",
       "gcc -O3 -DMENDED"},
      {"Gather", "look_up", "gather", "gcc -O3 -march=skylake", "order of its use",
       "gcc -O3 -march=skylake -DMENDED", "avx2"},
  };
}

}  // namespace nestprof::test
