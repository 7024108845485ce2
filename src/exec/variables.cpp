#include "variables.h"

#include <llvm/Support/Endian.h>

#include <cstring>

#include "smemlint/ir/limits.h"

namespace smemlint::exec {
bool VariableMemory::isKept(const ir::Variable& variable) const {
  return variable.kind == ir::Variable::Kind::Local &&
         variable.size * state_.layout.count() <= limits::kLocalBytes;
}

VariableMemory::Local* VariableMemory::localAt(ir::Address address, unsigned bytes) {
  if (!contains(address)) return nullptr;
  const ir::Variable& variable = state_.plan.program.variables[address.object];
  if (!isKept(variable) || address.offset < 0 ||
      static_cast<std::uint64_t>(address.offset) + bytes > variable.size)
    return nullptr;
  Local& local = locals_[address.object];
  local.bytes.resize(variable.size * state_.layout.count());
  local.taints.cover(variable.size);
  return &local;
}

std::optional<TaintedValue> VariableMemory::byteAt(ir::Address address) {
  if (const Local* local = localAt(address, 1))
    return TaintedValue{local->bytes[address.offset], local->taints.of(address.offset, 1)};
  if (!contains(address)) return std::nullopt;
  const ir::Variable& variable = state_.plan.program.variables[address.object];
  const auto initial = variable.initialAt(address.offset, ir::Type::U8);
  return initial && variable.kind == ir::Variable::Kind::Constant ? std::optional(TaintedValue{*initial})
                                                                  : std::nullopt;
}

/// Taints the stored words. All threads share a word's taint, so a store by only some threads adds to it.
void VariableMemory::taintStore(const Instr& instr, Local& local, std::int64_t offset, bool everyThread) {
  local.taints.store(offset, sizeOf(instr.type), state_.taintOf(instr) | state_.controlTaint(),
                     everyThread && state_.scheduler.isAlone());
  // A tainted address could hit any word, so taint them all.
  if (const Taint ofAddress = state_.taintOf(instr.args[0]); ofAddress != 0)
    taintTargets(state_.pc(), ofAddress);
}

void VariableMemory::taintTargets(Pc store, Taint taint) {
  const auto targets = state_.plan.variables.find(store);
  if (targets == state_.plan.variables.end()) return;
  for (const std::uint32_t variable : targets->second) {
    if (Local* local = localAt({ir::Space::Variable, variable}, 0)) local->taints.spread(taint);
  }
}

bool VariableMemory::accessAlike(const Instr& instr, ir::Address address) {
  const bool plain = instr.op == Op::Load || (instr.op == Op::Store && carriesValue(instr));
  Local* local = plain ? localAt(address, sizeOf(instr.type)) : nullptr;
  if (local == nullptr) return false;
  Registers& registers = state_.registers;
  const Threads& threads = state_.running();
  const std::size_t size = state_.plan.program.variables[address.object].size;
  std::uint8_t* first = &local->bytes[address.offset];
  state_.run.work += (kAccessCost + 1) * threads.size();
  const auto move = [&]<typename Bits>(Bits) {
    using namespace llvm::support::endian;
    if (instr.op == Op::Store) {
      const Operand values = registers.operand(instr, 1);
      for (const Thread thread : threads)
        write<Bits, llvm::endianness::little>(first + thread * size, values[thread]);
      return taintStore(instr, *local, address.offset, /*everyThread=*/true);
    }
    for (const Thread thread : threads)
      registers.scratch[thread] =
          ir::wrap(instr.type, read<Bits, llvm::endianness::little>(first + thread * size));
    registers.assignScratch(instr.result,
                            local->taints.of(address.offset, sizeof(Bits)) | registers.taintOf(instr));
  };
  switch (sizeOf(instr.type)) {
    case 1: move(std::uint8_t{}); break;
    case 2: move(std::uint16_t{}); break;
    case 4: move(std::uint32_t{}); break;
    default: move(std::uint64_t{});
  }
  return true;
}

TaintedValue VariableMemory::access(const Instr& instr, NonSharedAccess access, Outside outside) {
  const ir::Address address = ir::decode(access.address);
  const ir::Variable& variable = state_.plan.program.variables[address.object];
  const unsigned bytes = sizeOf(instr.type);
  if (!isKept(variable)) {
    const std::int64_t initial = variable.initialAt(address.offset, instr.type).value_or(0);
    if (variable.kind == ir::Variable::Kind::Constant) return {initial};
    // Trust only a nonzero initialiser: a zeroed global is presumably set by other code.
    if (initial != 0) access.initial = initial;
    return outside(access);
  }
  Local* local = localAt(address, bytes);
  if (local == nullptr || !has(instr.op, ir::kScalar)) return {0, kGuess};

  std::uint8_t* place = &local->bytes[access.thread * variable.size + address.offset];
  std::int64_t bits = 0;
  std::memcpy(&bits, place, bytes);
  const TaintedValue old{ir::wrap(instr.type, bits), local->taints.of(address.offset, bytes)};
  if (carriesValue(instr)) {
    bits = storedValue(state_, instr, access.thread, old.bits);
    std::memcpy(place, &bits, bytes);
    taintStore(instr, *local, address.offset, access.everyThread);
  }
  return old;
}

}  // namespace smemlint::exec
