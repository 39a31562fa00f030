#include <gmock/gmock.h>

#include <map>
#include <sstream>

#include "tests/aggregate/binary/compiled.h"
#include "tests/support/shell.h"

namespace nestprof::test {
namespace {

using binary::Loop;
using testing::IsEmpty;

std::map<std::string, Address> addresses_by_symbol(const Workshop& shop) {
  std::map<std::string, Address> addresses;
  std::istringstream lines(shop.run("nm --defined-only built"));
  Address address;
  for (std::string type, name; lines >> std::hex >> address.value >> type >> name;) {
    addresses[name] = address;
  }
  return addresses;
}

std::vector<int> sorted_depths(const std::vector<Loop>& loops) {
  std::vector<int> depths;
  depths.reserve(loops.size());
  for (const Loop& loop : loops) depths.push_back(loop.depth);
  std::ranges::sort(depths);
  return depths;
}

// Links the very listing that it reads, and returns a line for each function.
std::string build_and_list(const Workshop& shop, const std::string& command) {
  const std::string compiler = command.substr(0, command.find(' '));
  const bool clang = compiler.starts_with("clang");
  const bool position_dependent = command.find("-fno-pie") != std::string::npos;
  shop.run(command + " -g -fopenmp -S -o built.s" + (clang ? "" : " -dA") +
           (position_dependent ? "" : " -fPIC"));
  shop.run(compiler + " built.s -o built " +
           (position_dependent ? "-no-pie -Wl,--unresolved-symbols=ignore-all" : "-shared"));
  const std::string tools = NESTPROF_SOURCE_DIR "/tests/aggregate/binary/loops_from_";
  return shop.run("python3 " + quote(tools + (clang ? "clang.py" : "gcc.py")) + " built.s");
}

class Listing : public testing::TestWithParam<std::string> {};

TEST_P(Listing, HasTheSameLoopNestsAndNoInstructionIsUnreached) {
  const Workshop shop;
  std::istringstream listing(build_and_list(shop, GetParam()));
  const auto addresses = addresses_by_symbol(shop);
  auto binary = shop.open("built");
  std::size_t compared = 0;
  for (std::string line; std::getline(listing, line);) {
    std::istringstream words(line);
    std::string symbol;
    words >> symbol;
    const std::vector<int> expected(std::istream_iterator<int>(words), {});
    const auto* function = binary.function_at(addresses.at(symbol));
    ASSERT_NE(function, nullptr) << symbol;
    EXPECT_THAT(binary.unreached(*function), IsEmpty()) << symbol;
    const auto& loops = binary.loops(*function);
    if (std::ranges::any_of(loops, &Loop::irreducible)) continue;
    EXPECT_EQ(sorted_depths(loops), expected) << symbol;
    compared += expected.size();
  }
  EXPECT_GE(compared, 6);
}

std::vector<std::string> builds() {
  std::vector<std::string> all{"gcc control.c -O0", "clang control.c -O0",
                               "gcc control.c -O2 -fno-pie", "gcc control.c -O2 -fno-plt"};
  for (const std::string level : {" -O2", " -O3"}) {
    for (const char* command :
         {"gcc control.c", "clang control.c", "g++ exceptions.cpp", "clang++ exceptions.cpp",
          "gfortran marked.f90", "aarch64-linux-gnu-gcc control.c -march=armv8.2-a+sve",
          "aarch64-linux-gnu-g++ exceptions.cpp -march=armv8.2-a+sve"}) {
      all.push_back(command + level);
    }
  }
  return all;
}

INSTANTIATE_TEST_SUITE_P(Compilers, Listing, testing::ValuesIn(builds()),
                         [](const auto& build) { return test_name(build.param); });

TEST(FlowGraph, MarksALoopWithTwoEntriesAsIrreducible) {
  const Workshop shop;
  auto binary = shop.build("gcc -O0 control.c");
  const auto& loops = binary.loops(function_with_symbol(binary, "two_entries"));
  ASSERT_EQ(loops.size(), 1);
  EXPECT_TRUE(loops[0].irreducible);
}

TEST(FlowGraph, ReachesTheCasesOfATableThatCannotBeRead) {
  const Workshop shop;
  shop.write("hidden.s", R"(
    .type f, @function
    f:  jmp *%rsi
    1:  dec %rdi
        jnz 1b
        ret
    .size f, .-f
    .section .note.GNU-stack, "", @progbits
  )");
  auto binary = shop.build("gcc hidden.s");
  EXPECT_EQ(binary.loops(function_with_symbol(binary, "f")).size(), 1);
}

}  // namespace
}  // namespace nestprof::test
