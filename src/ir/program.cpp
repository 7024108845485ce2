#include "smemlint/ir/program.h"

#include <cstring>
#include <numeric>

#include "smemlint/ir/evaluate.h"

namespace smemlint::ir {

std::uint64_t Layout::size() const {
  return std::accumulate(extents.begin(), extents.end(), elementSize, std::multiplies<>());
}

bool Layout::isPadding(std::uint64_t at) const {
  at %= elementSize;
  return !members.empty() && std::ranges::all_of(members, [&](const Layout& member) {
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
  // DenseMap hashes only the low half, in which the addresses of variables agree.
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
