// Work on the floating-point and vector registers. The flow of values is followed in full only
// through scalar code, since that is where causes are looked for.

#include "aggregate/binary/aarch64/operation.h"

namespace nestprof::binary::aarch64 {
namespace {

// What an instruction does to each element.
struct Arithmetic {
  Kind kind = Kind::kFloating;
  Role role = Role::kCompute;
  int flops = 0;
};

constexpr Arithmetic kAdd{Kind::kFloating, Role::kSum, 1};
constexpr Arithmetic kMultiply{Kind::kFloating, Role::kProduct, 1};
constexpr Arithmetic kOtherFlop{Kind::kFloating, Role::kCompute, 1};
constexpr Arithmetic kExtreme{Kind::kFloating, Role::kExtreme};
constexpr Arithmetic kFma{Kind::kFma, Role::kSum, 2};
constexpr Arithmetic kDivide{Kind::kDivision, Role::kCompute, 1};
constexpr Arithmetic kRoot{Kind::kSquareRoot, Role::kCompute, 1};
constexpr Arithmetic kConvert{Kind::kConversion};

Operation apply(Arithmetic arithmetic, int element_bits, int lanes, Word word,
                std::vector<Location> reads) {
  return {.kind = arithmetic.kind,
          .flops = arithmetic.flops * lanes,
          .element_bits = element_bits,
          .role = arithmetic.role,
          .reads = std::move(reads),
          .writes = {vector(word.rd())}};
}

int bits_of_type(unsigned type) { return type == 0 ? 32 : type == 1 ? 64 : 16; }

Operation scalar(Arithmetic arithmetic, Word word, std::vector<Location> reads) {
  return apply(arithmetic, bits_of_type(word.bits(23, 22)), 1, word, std::move(reads));
}

Operation to_or_from_general(Word word) {
  const unsigned opcode = word.bits(18, 16);
  const bool moves = word.bit(21) && opcode >= 6 && word.bits(20, 19) != 3;
  Operation operation = moves ? Operation{.role = Role::kCopy} : scalar(kConvert, word, {});
  const bool from_general = opcode == 2 || opcode == 3 || opcode == 7;
  operation.reads = from_general ? general({word.rn()}) : std::vector{vector(word.rn())};
  operation.writes = from_general ? std::vector{vector(word.rd())} : general({word.rd()});
  if (operation.reads.empty()) operation.role = Role::kCompute;
  return operation;
}

Operation one_source(Word word) {
  const unsigned opcode = word.bits(20, 15);
  const std::vector reads{vector(word.rn())};
  if (opcode == 0) return {.role = Role::kCopy, .reads = reads, .writes = {vector(word.rd())}};
  if (opcode / 4 != 1) return scalar(opcode == 3 ? kRoot : Arithmetic{}, word, reads);
  Operation operation = scalar(kConvert, word, reads);
  operation.element_bits = std::max(operation.element_bits, bits_of_type(opcode % 4));
  return operation;
}

Operation two_sources(Word word) {
  constexpr std::array kByOpcode{kMultiply, kDivide,  kAdd,     kAdd,      kExtreme,
                                 kExtreme,  kExtreme, kExtreme, kOtherFlop};
  const unsigned opcode = std::min(word.bits(15, 12), 8U);
  Operation operation = scalar(kByOpcode.at(opcode), word, {vector(word.rn()), vector(word.rm())});
  if (opcode == 3) operation.addend = vector(word.rn());
  return operation;
}

Arithmetic neon_three_same(Word word) {
  const bool u = word.bit(29);
  switch (word.bits(13, 11)) {
    case 1:
      return kFma;
    case 2:
      return u ? kOtherFlop : kAdd;
    case 3:
      return kMultiply;
    case 5:
      return u ? kExtreme : kFma;
    case 7:
      return u ? kDivide : Arithmetic{};
    default:
      return kExtreme;
  }
}

Arithmetic neon_two_registers(Word word) {
  const unsigned opcode = word.bits(16, 12);
  if (word.bits(20, 17) == 8) return opcode == 0x0d ? kOtherFlop : Arithmetic{};  // faddp
  if (opcode == 0x1f && word.bit(29) && word.bit(23)) return kRoot;
  const bool converts = opcode == 0x16 || opcode == 0x17 || opcode == 0x1a || opcode == 0x1b ||
                        ((opcode == 0x1c || opcode == 0x1d) && !word.bit(23));
  return converts ? kConvert : Arithmetic{};
}

std::pair<Arithmetic, int> neon_arithmetic(Word word) {
  const int bits = word.bit(22) ? 64 : 32;
  if (word.bit(24) && word.bit(10)) return {kConvert, word.bits(22, 21) == 0 ? 16 : bits};
  if (word.bit(24)) {  // by element
    const int plain = word.bit(23) ? bits : 16;
    return {word.bits(15, 12) == 9 ? kMultiply : kFma, plain};
  }
  if (!word.bit(21)) {
    if (!word.bit(15)) return {neon_three_same(word), 16};
    return {word.bit(13) ? kOtherFlop : kFma, 8 << word.bits(23, 22)};  // fcadd, fcmla
  }
  if (word.bit(10)) return {neon_three_same(word), bits};
  return {neon_two_registers(word), word.bits(20, 17) == 12 ? 16 : bits};
}

Arithmetic sve_arithmetic(Word word) {
  if (word.is(0xff200000, 0x65200000) || word.is(0xff208000, 0x64000000) ||
      word.is(0xff20e000, 0x64200000)) {
    return kFma;
  }
  if (word.is(0xff3ee000, 0x650c8000)) return kDivide;
  if (word.is(0xff3fe000, 0x650da000)) return kRoot;
  if (word.is(0xfe3ce000, 0x6408a000) || word.is(0xff30e000, 0x6510a000)) return kConvert;
  const bool counts = word.is(0xff20f000, 0x65000000) ||  // fadd, fsub, fmul
                      word.is(0xff2ce000, 0x65008000) || word.is(0xff3ce000, 0x65188000) ||
                      word.is(0xff3fe000, 0x65088000) ||  // fabd
                      word.is(0xff3fe000, 0x65002000) ||  // faddv
                      word.is(0xff3fe000, 0x65182000) ||  // fadda
                      word.is(0xff20fc00, 0x64202000) || word.is(0xff2ee000, 0x64008000);
  return counts ? kOtherFlop : Arithmetic{};
}

}  // namespace

Operation scalar_floating_operation(Word word) {
  const Location n = vector(word.rn());
  const Location m = vector(word.rm());
  if (word.bit(24)) {
    Operation operation = scalar(kFma, word, {n, m, vector(word.bits(14, 10))});
    operation.addend = operation.reads.back();
    if (word.bit(21)) operation.role = Role::kCompute;  // it negates the addend
    return operation;
  }
  if (!word.bit(21) || word.bits(15, 10) == 0) return to_or_from_general(word);
  if (word.bits(14, 10) == 0x10) return one_source(word);
  if (word.bits(11, 10) == 2) return two_sources(word);
  if (word.bits(11, 10) == 3) {
    return {.role = Role::kSelect, .reads = {n, m, kFlags}, .writes = {vector(word.rd())}};
  }
  if (word.bits(12, 10) == 4) return {.role = Role::kCompute, .writes = {vector(word.rd())}};
  Operation comparison = scalar(kExtreme, word, {n});
  if (word.bit(10) || !word.bit(3)) comparison.reads.push_back(m);
  if (word.bit(10)) comparison.reads.push_back(kFlags);
  comparison.writes = {kFlags};
  return comparison;
}

Operation neon_operation(Word word, const Instruction& instruction) {
  const Location n = vector(word.rn());
  if (instruction.work == Work::floating) {
    const auto [arithmetic, bits] = neon_arithmetic(word);
    const int lanes = instruction.packed ? instruction.vector_bits / bits : 1;
    Operation operation = apply(arithmetic, bits, lanes, word, {n});
    if (word.bit(24) != word.bit(10)) operation.reads.push_back(vector(word.rm()));
    if (arithmetic.kind == Kind::kFma) {
      operation.reads.push_back(operation.addend.emplace(vector(word.rd())));
    } else if (arithmetic.role == Role::kSum && word.bit(23)) {
      operation.addend = n;
    }
    return operation;
  }
  Operation operation{.reads = {n}, .writes = {vector(word.rd())}};
  if (word.is(0xbfe0fc00, 0x0ea01c00) && word.rn() == word.rm()) operation.role = Role::kCopy;
  if (word.is(0x9ff80400, 0x0f000400)) operation.reads.clear();                  // movi
  if (word.is(0xbfe0ec00, 0x0e000c00)) operation.reads = general({word.rn()});   // dup, ins
  if (word.is(0xbfe0ec00, 0x0e002c00)) operation.writes = general({word.rd()});  // smov, umov
  return operation;
}

Operation sve_operation(Word word, const Instruction& instruction) {
  if (instruction.work != Work::floating) {
    if (word.is(0xff20e000, 0x0420e000) || word.is(0xff20f000, 0x04205000)) {  // incd, addvl
      return {.writes = {word.rd()}};
    }
    if (word.bits(31, 25) == 0x12) return {.writes = {kFlags}};  // most set a predicate
    const bool divides = word.is(0xff3ce000, 0x04140000);
    return {.kind = divides ? Kind::kIntegerDivision : Kind::kOther, .writes = {vector(word.rd())}};
  }
  const Arithmetic arithmetic = sve_arithmetic(word);
  const bool indexed = word.is(0xff200000, 0x64200000) && !word.bit(23);
  const int bits = std::max(indexed ? 16 : 8 << word.bits(23, 22), 16);
  Operation operation = apply(arithmetic, bits, 1, word, {});
  if (arithmetic.flops > 0) operation.flops.reset();
  operation.in_order = word.is(0xff3fe000, 0x65182000);  // fadda
  operation.role = operation.in_order ? Role::kSum : Role::kOpaque;
  if (operation.in_order) operation.reads = operation.writes;
  if (word.is(0xff204000, 0x65004000) || word.is(0xff3ce000, 0x65102000)) {
    operation.writes.clear();  // a comparison sets a predicate
  }
  return operation;
}

}  // namespace nestprof::binary::aarch64
