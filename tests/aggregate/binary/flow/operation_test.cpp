// objdump is the truth here: an instruction's class follows from the text that it prints.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <map>
#include <regex>
#include <set>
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
    // The first is of the heading. The second is two instructions, fwait and fnstcw.
    if (line.name == "file" || line.name == "fstcw") continue;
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
       "get(exp|mant)|scalef|range|reduce)[ps][sd]|fi?(add|subr?|mul)p?|fu?comi?p*|fprem1?|fsin|"
       "fcos"},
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

constexpr int kScalar = 0;
constexpr int kScalable = -1;

// The width of a packed instruction's widest operand.
int x86_width(const Line& line) {
  static Rules packed{{Kind::kFloating, "v?cvtt?(p[sdh]|u?[dq]q)2.*"},
                      {Kind::kOther, "v?cvt.*"},
                      {Kind::kFloating, "v?(.*p[sd]|p.*|mov(nt)?dq.*|lddqu)"}};
  // movlps and movhpd move half a register.
  if (packed(line.name) == Kind::kOther || has(line.name, "movl") || has(line.name, "movh")) {
    return kScalar;
  }
  const auto names = [&](const char* name, const char* size) {
    return has(line.operands, name) || has(line.operands, size);
  };
  return names("zmm", "ZMM")   ? 512
         : names("ymm", "YMM") ? 256
         : names("xmm", "XMM") ? 128
                               : kScalar;
}

int aarch64_width(const Line& line) {
  static const std::regex scalable(R"(\bz\d)");
  static const std::regex whole(R"(\.(16b|8h|4s|2d)|^q\d)");
  static const std::regex half(R"(\.(8b|4h|2s|1d))");
  if (line.operands.find_first_of("zvqp") == std::string::npos) return kScalar;
  if (std::regex_search(line.operands, scalable)) return kScalable;
  // One adds up a single pair, and the other loads a single element.
  if ((line.name.ends_with('p') && has(line.operands, ", v") && line.operands.front() != 'v') ||
      line.name == "ld1r") {
    return kScalar;
  }
  if (std::regex_search(line.operands, whole)) return 128;
  return std::regex_search(line.operands, half) ? 64 : kScalar;
}

// The operations on each element, and the bits of a packed instruction's elements.
struct Arithmetic {
  int flops = 0;
  int bits = 0;
};

Arithmetic x86_arithmetic(const Line& line, Kind kind) {
  static Rules counted{{Kind::kFloating, "(v?h?|fi?)(add|sub|mul).*"}};
  const bool once = kind == Kind::kDivision || kind == Kind::kSquareRoot ||
                    (kind == Kind::kFloating && counted(line.name) == Kind::kFloating);
  return {kind == Kind::kFma ? 2 : once ? 1 : 0, line.name.ends_with('d') ? 64 : 32};
}

Arithmetic aarch64_arithmetic(const Line& line, Kind kind) {
  static Rules counted{{Kind::kFloating, "f(add[apv]?|subr?|n?mul|abd|cadd|div|divr|sqrt)"}};
  const std::string first = line.operands.substr(0, line.operands.find(','));
  return {kind == Kind::kFma                      ? 2
          : counted(line.name) == Kind::kFloating ? 1
                                                  : 0,
          first.ends_with('d')   ? 64
          : first.ends_with('s') ? 32
                                 : 16};
}

struct Architecture {
  std::string compiler;
  std::string objdump;
  std::vector<std::string> builds;
  Kind (*kind)(const Line&);
  std::optional<int> (*bytes)(const Line&);
  int (*width)(const Line&);
  Arithmetic (*arithmetic)(const Line&, Kind);
};

// What is compared of an instruction.
struct Facts {
  Kind kind = Kind::kOther;
  std::optional<int> bytes;
  int width = kScalar;
  std::optional<int> flops;

  std::string text() const {
    return fmt::format("{}, {} bytes, width {}, {} flops", name_of(kind), bytes.value_or(-1), width,
                       flops.value_or(-1));
  }
  friend bool operator==(const Facts&, const Facts&) = default;
};

Facts facts_found(const Instruction& instruction, const Operation& operation) {
  const Access access = operation.access.value_or(Access{});
  const bool scalable = instruction.packed && instruction.vector_bits == 0;
  return {operation.kind, std::max(access.loaded, access.stored),
          scalable ? kScalable : instruction.vector_bits, operation.flops};
}

Facts facts_listed(const Architecture& architecture, const Line& line) {
  Facts facts{architecture.kind(line), architecture.bytes(line), architecture.width(line)};
  const auto [flops, bits] = architecture.arithmetic(line, facts.kind);
  if (facts.width != kScalable || flops == 0) {
    facts.flops = flops * std::max(facts.width / bits, 1);
  }
  return facts;
}

// Returns the widths that it met.
std::set<int> check(const Architecture& architecture) {
  const test::Workshop shop;
  shop.run(fmt::format("cp $({} -print-file-name=libm.so.6) 0", architecture.compiler));
  std::map<Kind, int> counts;
  std::set<int> widths;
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
      if (found == code.end() || found->address != line.address) {
        wrong[line.name] = "starts no instruction";
        continue;
      }
      const Facts ours = facts_found(*found, operation_of(elf, *found));
      Facts listed = facts_listed(architecture, line);
      if (!listed.bytes) listed.bytes = ours.bytes;
      // Shuffles and copies between registers count towards no ratio, so they have no width.
      const bool computes = listed.kind < Kind::kStore;
      if (!computes && found->work == Work::none) listed.width = kScalar;
      ++counts[ours.kind];
      widths.insert(ours.width);
      if (ours == listed) continue;
      wrong[line.name] = fmt::format("{}: {}; not {}", line.operands, ours.text(), listed.text());
    }
  }
  for (const auto& [name, example] : wrong) ADD_FAILURE() << name << " " << example;
  EXPECT_EQ(counts.size(), kKindNames.size());
  int total = 0;
  for (const auto& [kind, count] : counts) total += count;
  fmt::print("{} instructions\n", total);
  return widths;
}

TEST(Operation, ClassesX86AsObjdumpNamesIt) {
  const auto widths =
      check({"gcc",
             "objdump -M intel",
             {"gcc -O3", "gcc -Ofast -march=haswell", "clang -Ofast -march=skylake-avx512",
              "gcc -Ofast -march=skylake-avx512 -mprefer-vector-width=512"},
             x86_kind,
             x86_bytes,
             x86_width,
             x86_arithmetic});
  EXPECT_EQ(widths, (std::set{kScalar, 128, 256, 512}));
}

TEST(Operation, ClassesAArch64AsObjdumpNamesIt) {
  const auto widths = check(
      {"aarch64-linux-gnu-gcc",
       "aarch64-linux-gnu-objdump",
       {"aarch64-linux-gnu-gcc -Ofast", "aarch64-linux-gnu-gcc -O3 -march=armv8.2-a+sve",
        "aarch64-linux-gnu-gcc -Ofast -march=armv9-a", "clang --target=aarch64-linux-gnu -Ofast",
        "clang --target=aarch64-linux-gnu -Ofast -mcpu=a64fx"},
       aarch64_kind,
       aarch64_bytes,
       aarch64_width,
       aarch64_arithmetic});
  EXPECT_EQ(widths, (std::set{kScalable, kScalar, 64, 128}));
}

TEST(Assembly, ReadsAsTheAssemblerTookIt) {
  const std::vector<std::string> lines{"vfmadd231pd 0x20(%rdi,%rax,8), %ymm1, %ymm0",
                                       "movsd -0x8(%rbp), %xmm0",
                                       "vbroadcastsd (%rax), %ymm0",
                                       "cvtsi2sdl (%rax), %xmm0",
                                       "addl $0x1, (%rax)",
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
