#include "smemlint/symbolic/host_memory.h"

namespace smemlint::symbolic {
namespace {

using ir::Op;

/// Splits an address into a term and a constant offset. The term is kNoTerm for a constant address.
std::pair<Term, std::int64_t> baseAndOffset(const Terms& terms, Term address) {
  if (const auto constant = terms.constantOf(address)) return {kNoTerm, *constant};
  const Node& node = terms[address];
  const auto offset = node.op == Op::Add ? terms.constantOf(node.args[1]) : std::nullopt;
  return offset ? std::pair(node.args[0], *offset) : std::pair(address, std::int64_t{0});
}

}  // namespace

Term HostMemory::store(Term state, Term address, std::int64_t bytes, Term value, std::uint32_t version) {
  const Term after = unknown();
  writes_[after] = {state, address, bytes, value, version};
  return after;
}

HostMemory::Overlap HostMemory::overlapOf(const Write& write, Term address, std::int64_t bytes) const {
  const auto [base, offset] = baseAndOffset(terms_, address);
  const auto [writtenBase, writtenOffset] = baseAndOffset(terms_, write.address);
  if (base != writtenBase) return Overlap::Unknown;
  const __int128 distance = __int128{offset} - writtenOffset;
  if (distance >= write.bytes || distance <= -bytes) return Overlap::None;
  return distance == 0 && bytes == write.bytes ? Overlap::Exact : Overlap::Unknown;
}

Term HostMemory::load(Term state, Term address, ir::Type type, std::uint32_t version) {
  for (auto write = writes_.find(state);
       write != writes_.end() && overlapOf(write->second, address, sizeOf(type)) == Overlap::None;
       write = writes_.find(state))
    state = write->second.before;
  const std::tuple key(state, address, type, version);
  if (const auto known = loads_.find(key); known != loads_.end()) return known->second;
  const Term value = resolve(state, address, type, version);
  return version == kVolatile ? value : loads_[key] = value;
}

Term HostMemory::resolve(Term state, Term address, ir::Type type, std::uint32_t version) {
  if (const Node node = terms_[state]; node.op == Op::Select) {
    const Term then = load(node.args[1], address, type, version);
    return terms_.select(node.args[0], then, load(node.args[2], address, type, version));
  }
  const auto write = writes_.find(state);
  if (write != writes_.end() && write->second.value != kNoTerm && write->second.lastsUntil(version) &&
      overlapOf(write->second, address, sizeOf(type)) == Overlap::Exact)
    return terms_.apply(Op::Bitcast, type, write->second.value);
  return terms_.symbol(type, kOnUniform);
}

}  // namespace smemlint::symbolic
