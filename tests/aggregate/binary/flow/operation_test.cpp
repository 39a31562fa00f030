// objdump is the truth here: an instruction's class follows from the text that it prints.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <map>
#include <regex>
#include <sstream>

#include "aggregate/binary/flow/decode.h"
#include "tests/aggregate/binary/compiled.h"

namespace nestprof::binary {
namespace {

struct Line {
  Address address;
  std::string name;
  std::string operands;
};

struct Rule {
  Kind kind;
  std::regex name;
};

std::vector<Line> disassemble(const test::Workshop& shop, const std::string& command) {
  std::istringstream text(shop.run(command + R"( -d -j .text --no-show-raw-insn | sed -E \
      -e 's/\t((cs|data16|notrack|bnd|lock|rep[a-z]*) )+/\t/' -e 's, +(# |// |<).*,,')"));
  std::vector<Line> lines;
  for (std::string row; std::getline(text, row);) {
    std::istringstream words(row);
    Line line;
    char colon = 0;
    if (!(words >> std::hex >> line.address.value >> colon >> line.name) || colon != ':') continue;
    std::getline(words >> std::ws, line.operands);
    lines.push_back(line);
  }
  return lines;
}

// Remembers its answers, as regular expressions are slow.
class Rules {
 public:
  Rules(std::initializer_list<std::pair<Kind, const char*>> rules) {
    for (const auto& [kind, pattern] : rules) rules_.push_back({kind, std::regex(pattern)});
  }

  Kind operator()(const std::string& name) {
    const auto [entry, added] = known_.try_emplace(name, Kind::kOther);
    if (!added) return entry->second;
    const auto rule = std::ranges::find_if(
        rules_, [&](const Rule& one) { return std::regex_match(name, one.name); });
    if (rule != rules_.end()) entry->second = rule->kind;
    return entry->second;
  }

 private:
  std::vector<Rule> rules_;
  std::map<std::string, Kind> known_;
};

bool has(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

// In Intel's syntax, where the destination is first and memory has a size.
Kind x86_kind(const Line& line) {
  static Rules rules{
      {Kind::kCall, "call"},
      {Kind::kBranch, "j.*|ret|loop.*"},
      {Kind::kGather, "vp?gather.*"},
      {Kind::kScatter, "vp?scatter.*"},
      {Kind::kDivision, "v?div[ps][sd]|fi?divr?p?"},
      {Kind::kIntegerDivision, "i?div"},
      {Kind::kSquareRoot, "v?sqrt[ps][sd]|fsqrt"},
      {Kind::kFma, "vfn?m(add|sub).*"},
      {Kind::kConversion, "v?cvt.*|fild|fistt?p?"},
      {Kind::kFloating,
       "v?(add|sub|mul|min|max|addsub|hadd|hsub|u?comi|cmp[a-z_]*|round|rndscale|r(cp|sqrt)(14)?|"
       "get(exp|mant)|scalef|range|reduce)[ps][sd]|fi?(add|subr?|mul)p?|fu?comi?p*|fprem1?|fsin|fcos"},
      {Kind::kLoad, "cmp|test|bt|i?mul|fld.*|v?ldmxcsr"},  // these only read their first operand
      {Kind::kStore, "push"}};
  const Kind kind = rules(line.name);
  if (kind < Kind::kLoad) return kind;
  if (line.name == "pop" || line.name == "leave") return Kind::kLoad;
  const std::size_t memory = line.operands.find_first_of("[:");
  if (memory == std::string::npos || line.name == "lea" || line.name == "nop") return Kind::kOther;
  return kind == Kind::kOther && memory < line.operands.find(',') ? Kind::kStore : Kind::kLoad;
}

Kind aarch64_kind(const Line& line) {
  static Rules rules{{Kind::kCall, "blr?"},
                     {Kind::kBranch, R"(b|br|b\..*|[ct]bn?z|ret)"},
                     {Kind::kDivision, "fdivr?"},
                     {Kind::kIntegerDivision, "[su]divr?"},
                     {Kind::kSquareRoot, "fsqrt"},
                     {Kind::kFma, "fn?m(add|sub|la|ls|ad|sb)|fcmla"},
                     {Kind::kConversion, "fcvt.*|[su]cvtf"},
                     {Kind::kOther, "fmov|fcsel"},
                     {Kind::kFloating, "f.*"},
                     {Kind::kStore, "st.*|cas.*|swp.*|ld(add|set|clr|eor).*"},
                     {Kind::kLoad, "ld.*"}};
  const Kind kind = rules(line.name);
  if (kind != Kind::kLoad && kind != Kind::kStore) return kind;
  if (line.operands.find('z', line.operands.find('[')) == std::string::npos ||
      has(line.operands, "zr]")) {
    return kind;
  }
  return kind == Kind::kLoad ? Kind::kGather : Kind::kScatter;
}

// The size of an x86-64 instruction's operand in memory, unless it is a gather's or implied.
std::optional<int> x86_bytes(const Line& line) {
  static const std::map<std::string, int> sizes{{"BYTE", 1},     {"WORD", 2},    {"DWORD", 4},
                                                {"QWORD", 8},    {"TBYTE", 10},  {"XMMWORD", 16},
                                                {"YMMWORD", 32}, {"ZMMWORD", 64}};
  const std::size_t end = std::min(line.operands.find(" PTR"), line.operands.find(" BCST"));
  if (end == std::string::npos || has(line.name, "ather") || has(line.name, "atter") ||
      has(line.operands, "es:") || line.name == "nop") {
    return std::nullopt;
  }
  const std::size_t start = line.operands.rfind(',', end) + 1;
  return sizes.at(line.operands.substr(start, end - start));
}

// The same for AArch64's loads and stores of one or two whole registers.
std::optional<int> aarch64_bytes(const Line& line) {
  static const std::map<char, int> sizes{{'b', 1}, {'h', 2}, {'s', 4}, {'w', 4},
                                         {'d', 8}, {'x', 8}, {'q', 16}};
  static const std::regex plain("(ld|st)(u?r|p)s?([bhw]?)");
  std::smatch match;
  if (line.name.find_first_of("ls") != 0 || !std::regex_match(line.name, match, plain)) return {};
  const auto size = sizes.find(match[3].length() > 0 ? line.name.back() : line.operands.front());
  if (size == sizes.end()) return std::nullopt;
  return size->second * (match[2] == "p" ? 2 : 1);
}

struct Architecture {
  std::string compiler;
  std::string objdump;
  std::vector<std::string> builds;
  Kind (*kind)(const Line&);
  std::optional<int> (*bytes)(const Line&);
};

void check(const Architecture& architecture) {
  const test::Workshop shop;
  shop.run(fmt::format("cp $({} -print-file-name=libm.so.6) 0", architecture.compiler));
  std::map<Kind, int> counts;
  std::map<std::string, std::string> wrong;  // an example for each mnemonic
  for (std::size_t file = 0; file <= architecture.builds.size(); ++file) {
    if (file > 0) {
      shop.run(fmt::format("{} -shared -fPIC -nostdlib varied.c -o {}",
                           architecture.builds[file - 1], file));
    }
    const ElfFile elf(shop / std::to_string(file));
    const auto code = decode(elf, elf.section(".text")->range());
    for (const Line& line : disassemble(shop, fmt::format("{} {}", architecture.objdump, file))) {
      const auto found = std::ranges::lower_bound(code, line.address, {}, &Instruction::address);
      ASSERT_TRUE(found != code.end() && found->address == line.address) << line.name;
      const Operation operation = operation_of(elf, *found);
      const Access access = operation.access.value_or(Access{});
      const auto bytes = std::max(access.loaded, access.stored);
      const auto expected = architecture.bytes(line);
      ++counts[operation.kind];
      if (operation.kind == architecture.kind(line) && (!expected || bytes == expected)) continue;
      wrong[line.name] = fmt::format("{}: {} of {} bytes", line.operands, name_of(operation.kind),
                                     bytes.value_or(-1));
    }
  }
  for (const auto& [name, example] : wrong) ADD_FAILURE() << name << " " << example;
  EXPECT_EQ(counts.size(), kKindNames.size());
  int total = 0;
  for (const auto& [kind, count] : counts) total += count;
  fmt::print("{} instructions\n", total);
}

TEST(Operation, ClassesX86AsObjdumpNamesIt) {
  check({"gcc",
         "objdump -M intel",
         {"gcc -O3", "gcc -Ofast -march=haswell", "clang -Ofast -march=skylake-avx512",
          "gcc -Ofast -march=skylake-avx512 -mprefer-vector-width=512"},
         x86_kind,
         x86_bytes});
}

TEST(Operation, ClassesAArch64AsObjdumpNamesIt) {
  check({"aarch64-linux-gnu-gcc",
         "aarch64-linux-gnu-objdump",
         {"aarch64-linux-gnu-gcc -Ofast", "aarch64-linux-gnu-gcc -O3 -march=armv8.2-a+sve",
          "aarch64-linux-gnu-gcc -Ofast -march=armv9-a", "clang --target=aarch64-linux-gnu -Ofast",
          "clang --target=aarch64-linux-gnu -Ofast -mcpu=a64fx"},
         aarch64_kind,
         aarch64_bytes});
}

TEST(Assembly, ReadsAsTheAssemblerTookIt) {
  const std::vector<std::string> lines{"vfmadd231pd 0x20(%rdi,%rax,8), %ymm1, %ymm0",
                                       "movsd -0x8(%rbp), %xmm0",
                                       "add $0x1, %rax",
                                       "cmovg %edx, %eax",
                                       "setae %al",
                                       "call *0x8(%rax)",
                                       "jmp *%rax",
                                       "jne 0x1000"};
  const test::Workshop shop;
  std::string text;
  for (const std::string& line : lines) text += line + "\n";
  shop.write("code.s", text);
  shop.run("gcc -nostdlib -static -Wl,-Ttext=0x1000,-e,0x1000 code.s -o built");
  const ElfFile elf(shop / "built");
  std::vector<std::string> printed;
  for (const Instruction& instruction : decode(elf, elf.section(".text")->range())) {
    printed.push_back(assembly_of(elf, instruction));
  }
  EXPECT_EQ(printed, lines);
}

}  // namespace
}  // namespace nestprof::binary
