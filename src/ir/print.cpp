#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <string_view>

#include "smemlint/ir/evaluate.h"
#include "smemlint/ir/program.h"

namespace smemlint::ir {
namespace {

constexpr auto kTypeNames = std::to_array<std::string_view>(
    {"bool", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "ptr", "f32", "f64"});
constexpr auto kBuiltinNames = std::to_array<std::string_view>(
    {"threadIdx", "blockIdx", "blockDim", "gridDim", "threadRank", "blockSize", "dynamicBytes"});

std::string printValue(const Program& program, Value value) {
  const ValueInfo& info = program.values[value];
  if (!info.constant) return fmt::format("%{}", value);
  if (isFloat(info.type)) return fmt::format("{}", toDouble(info.type, info.bits));
  const Address address = program.addressIn(value);
  if (address.space == Space::None) return fmt::format("{}", info.bits);
  const std::string& name = address.space == Space::Shared ? program.shared[address.object].name
                                                           : program.variables[address.object].name;
  return fmt::format("&{}#{}+{}", name, address.object, address.offset);
}

std::string printDetail(const Program& program, const Instr& instr) {
  if (has(instr.op, kNamesScope)) return fmt::format(" @{}", instr.index);
  switch (instr.op) {
    case Op::Builtin: return fmt::format(" {}.{}", kBuiltinNames.at(instr.mode), "xyz"[instr.index]);
    case Op::Param: return " " + program.params[instr.index].name;
    case Op::View: return " " + program.views[instr.index].name;
    case Op::Unknown:
    case Op::Caveat:
    case Op::Opaque: return fmt::format(".{} '{}'", instr.mode, program.strings[instr.index]);
    default: return instr.mode == 0 ? "" : fmt::format(".{}", instr.mode);
  }
}

}  // namespace

std::string print(const Program& program, const Code& code) {
  std::string text;
  auto out = std::back_inserter(text);
  std::size_t depth = 1;
  for (const Instr& instr : code) {
    if (instr.op == Op::End || instr.op == Op::Else) --depth;
    text.append(depth * 2, ' ');
    if (instr.result != kNoValue)
      fmt::format_to(out, "%{}:{} = ", instr.result, kTypeNames.at(mode(program.typeOf(instr.result))));
    fmt::format_to(out, "{}{}", traitsOf(instr.op).name, printDetail(program, instr));
    for (const Value arg : instr.args) fmt::format_to(out, " {}", printValue(program, arg));
    if (const Location& where = program.sites[instr.site].where; where.valid())
      fmt::format_to(out, "  ; {}:{}", where.line, where.column);
    text += '\n';
    if (opensScope(instr.op) || instr.op == Op::Else) ++depth;
  }
  return text;
}

}  // namespace smemlint::ir
