#include "aggregate/binary/x86_64/work.h"

#include <algorithm>
#include <string_view>
#include <vector>

namespace nestprof::binary::x86_64 {
namespace {

struct Kind {
  Work work = Work::none;
  bool packed = false;
};

// What a mnemonic does when it has a vector register. Logic on floats (xorps, andpd) is left
// out: it has no scalar form, so scalar code uses it too.
Kind vector_kind(std::string_view name) {
  if (name.starts_with('v')) name.remove_prefix(1);
  if (name.starts_with("cvt")) {
    return {Work::floating, !starts_with_any(name, {"cvts", "cvtts", "cvtusi"})};
  }
  if (starts_with_any(
          name, {"add",  "sub",   "mul",    "div",  "sqrt",   "rsqrt", "rcp",    "min",    "max",
                 "fm",   "fnm",   "fcm",    "hadd", "hsub",   "dp",    "round",  "rnd",    "cmp",
                 "comi", "ucomi", "getexp", "exp2", "scalef", "range", "reduce", "getmant"})) {
    return {Work::floating, name[name.size() - 2] == 'p'};
  }
  if (starts_with_any(name, {"padd", "psub",  "pmul",  "pmadd",    "pmin", "pmax", "pabs",  "pavg",
                             "psad", "psll",  "psrl",  "psra",     "pand", "por",  "pxor",  "pcmp",
                             "pdp",  "phadd", "phsub", "pternlog", "prol", "pror", "popcnt"})) {
    return {Work::integer, true};
  }
  if (starts_with_any(name, {"movap", "movup", "movdq", "movnt", "lddqu", "maskmov", "pmaskmov",
                             "gather", "pgather", "scatter", "pscatter"})) {
    return {Work::transfer, true};
  }
  return {name.starts_with("mov") ? Work::transfer : Work::none};
}

Kind vector_kind(ZydisMnemonic mnemonic) {
  static const std::vector<Kind> kinds = [] {
    std::vector<Kind> all;
    for (int i = 0; i <= ZYDIS_MNEMONIC_MAX_VALUE; ++i) {
      all.push_back(vector_kind(ZydisMnemonicGetString(static_cast<ZydisMnemonic>(i))));
    }
    return all;
  }();
  return kinds[mnemonic];
}

int widest_vector(Operands operands) {
  int bits = 0;
  for (const auto& operand : operands) {
    if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER) continue;
    const auto kind = ZydisRegisterGetClass(operand.reg.value);
    if (kind == ZYDIS_REGCLASS_XMM) bits = std::max(bits, 128);
    if (kind == ZYDIS_REGCLASS_YMM) bits = std::max(bits, 256);
    if (kind == ZYDIS_REGCLASS_ZMM) bits = std::max(bits, 512);
  }
  return bits;
}

// `xor r, r` and its like make a constant.
bool makes_constant(const ZydisDecodedInstruction& decoded, Operands operands) {
  if (operands.size() < 2) return false;
  const auto& a = operands[operands.size() - 2];
  const auto& b = operands.back();
  return a.type == ZYDIS_OPERAND_TYPE_REGISTER && b.type == ZYDIS_OPERAND_TYPE_REGISTER &&
         a.reg.value == b.reg.value &&
         starts_with_any(ZydisMnemonicGetString(decoded.mnemonic),
                         {"xor", "pxor", "vpxor", "pcmpeq", "vpcmpeq"});
}

Work scalar_work(const ZydisDecodedInstruction& decoded, Operands operands) {
  const std::string_view name = ZydisMnemonicGetString(decoded.mnemonic);
  switch (decoded.meta.category) {
    case ZYDIS_CATEGORY_X87_ALU:
      return starts_with_any(name, {"fadd", "fsub", "fmul", "fdiv", "fsqrt", "fcom", "fucom",
                                    "fiadd", "fisub", "fimul", "fidiv", "fprem", "fsin", "fcos"})
                 ? Work::floating
                 : Work::none;
    case ZYDIS_CATEGORY_DATAXFER:
      return Work::transfer;
    case ZYDIS_CATEGORY_BINARY:
    case ZYDIS_CATEGORY_LOGICAL:
    case ZYDIS_CATEGORY_SHIFT:
    case ZYDIS_CATEGORY_ROTATE:
    case ZYDIS_CATEGORY_BMI1:
    case ZYDIS_CATEGORY_BMI2: {
      const bool steps = starts_with_any(name, {"add", "sub", "inc", "dec"}) &&
                         operands.front().type == ZYDIS_OPERAND_TYPE_REGISTER &&
                         (operands.size() == 1 || operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE);
      return steps || name == "cmp" || name == "test" ? Work::none : Work::integer;
    }
    default:
      return Work::none;
  }
}

}  // namespace

void classify_work(const ZydisDecodedInstruction& decoded, Operands operands,
                   Instruction& instruction) {
  if (makes_constant(decoded, operands)) return;
  const int bits = widest_vector(operands);
  // A conversion from memory to an integer names no vector register.
  const bool converts = decoded.meta.category == ZYDIS_CATEGORY_CONVERT && !operands.empty();
  const Kind kind =
      bits > 0 || converts ? vector_kind(decoded.mnemonic) : Kind{scalar_work(decoded, operands)};
  const auto in_memory = [](const auto& operand) {
    return operand.type == ZYDIS_OPERAND_TYPE_MEMORY;
  };
  if (kind.work == Work::transfer && std::ranges::none_of(operands, in_memory)) return;
  instruction.work = kind.work;
  instruction.packed = kind.packed;
  if (!kind.packed) return;
  // A narrowing conversion can have its wider operand in memory.
  const auto memory = std::ranges::find_if(operands, in_memory);
  instruction.vector_bits = std::max<int>(bits, memory != operands.end() ? memory->size : 0);
}

}  // namespace nestprof::binary::x86_64
