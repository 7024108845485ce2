#include "smemlint/ir/program.h"

#include <fmt/format.h>

#include <cstring>
#include <numeric>

#include "smemlint/ir/evaluate.h"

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

std::uint64_t TypeLayout::size() const {
  return std::accumulate(extents.begin(), extents.end(), elementSize, std::multiplies<>());
}

bool TypeLayout::isPadding(std::uint64_t at) const {
  at %= elementSize;
  return !members.empty() && std::ranges::all_of(members, [&](const TypeLayout& member) {
    return at < member.offset || at >= member.offset + member.size() || member.isPadding(at - member.offset);
  });
}

std::optional<std::int64_t> Variable::initialAt(std::int64_t offset, Type type) const {
  if (offset < 0 || static_cast<std::size_t>(offset) + sizeOf(type) > initial.size()) return std::nullopt;
  std::uint64_t bits = 0;
  std::memcpy(&bits, &initial[offset], sizeOf(type));
  return wrap(type, bits);
}

const Location& Program::placeIn(std::uint32_t frame, SiteId site) const {
  const Location* place = &sites[site].where;
  for (std::uint32_t inner = sites[site].frame; inner != frame; inner = frames[inner].parent)
    place = &frames[inner].call;
  return *place;
}

Value Program::newRegister(Type type) {
  values.push_back({.type = type});
  return static_cast<Value>(values.size() - 1);
}

Value Program::constant(Type type, std::int64_t bits) {
  bits = wrap(type, static_cast<std::uint64_t>(bits));
  // Mix in the high half: DenseMap hashes only the low half, which is equal for all variable addresses.
  const std::int64_t key = bits ^ static_cast<std::int64_t>(static_cast<std::uint64_t>(bits) >> 32);
  const auto [entry, added] = constants.try_emplace({mode(type), key}, static_cast<Value>(values.size()));
  if (added) values.push_back({.type = type, .constant = true, .bits = bits});
  return entry->second;
}

Address Program::addressIn(Value value) const {
  const ValueInfo& info = values[value];
  if (!info.constant || info.type != Type::Ptr) return {};
  const Address address = decode(info.bits);
  const bool known = (address.space == Space::Shared && address.object < shared.size()) ||
                     (address.space == Space::Variable && address.object < variables.size());
  return known ? address : Address{};
}

std::optional<std::uint32_t> Program::dynamicObject() const {
  const auto found = std::ranges::find_if(shared, &SharedObject::dynamic);
  if (found == shared.end()) return std::nullopt;
  return static_cast<std::uint32_t>(found - shared.begin());
}

std::uint32_t Program::commonStatement(std::uint32_t a, std::uint32_t b) const {
  while (a != b) {
    std::uint32_t& deeper = a > b ? a : b;
    deeper = statements[deeper].parent;
  }
  return a;
}

}  // namespace smemlint::ir
