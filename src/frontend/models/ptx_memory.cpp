#include <llvm/ADT/StringSwitch.h>

#include "models.h"
#include "ptx.h"

namespace smemlint::frontend {

using ir::Op;
using ir::Type;
using ir::Value;
using llvm::StringRef;

namespace {

/// Whether each value that it moves has an operand of its own.
bool spellsOutValues(const ptx::Instruction& instruction) {
  const std::size_t count = instruction.has("v8")   ? 8
                            : instruction.has("v4") ? 4
                            : instruction.has("v2") ? 2
                                                    : 1;
  if (instruction.name() == "atom" || instruction.name() == "red")
    return count == 1 && !instruction.has("b128");
  return instruction.operands[instruction.name() == "st" ? 1 : 0].terms.size() == count;
}

ir::Ordering orderingOf(const ptx::Instruction& instruction) {
  using enum ir::Ordering;
  return instruction.has("acq_rel")   ? Both
         : instruction.has("acquire") ? Acquire
         : instruction.has("release") ? Release
         : instruction.has("relaxed") ? Relaxed
                                      : Usual;
}

}  // namespace

std::size_t PtxLowering::firstAddress(const Instruction& instruction) {
  return llvm::find_if(instruction.operands, [](const ptx::Operand& operand) { return operand.isAddress; }) -
         instruction.operands.begin();
}

void PtxLowering::emit(Op op, llvm::ArrayRef<Value> args) {
  build_.emit({.op = op, .site = lowering_.site(range_), .args = {args.begin(), args.end()}});
}

ir::Instr PtxLowering::qualified(const Instruction& instruction, ir::Instr instr) {
  using enum ir::Reach;
  const auto names = [&](StringRef scope) {
    return llvm::is_contained(llvm::split(instruction.opcode, '.'), scope);
  };
  instr.ordering = orderingOf(instruction);
  instr.reach = names("cluster")                                   ? Cluster
                : names("cta") || instruction.name() == "mbarrier" ? Block
                                                                   : Device;
  return instr;
}

/// The barrier of a cluster is taken to publish mbarriers with or without their fence.
void PtxLowering::fence(const Instruction& instruction) {
  if (instruction.has("proxy") && instruction.has("async") && !instruction.has("global"))
    emit(Op::ProxyFence, {});
  if (!instruction.has("proxy") && !instruction.has("mbarrier_init"))
    build_.emit(qualified(instruction, {.op = Op::Fence, .site = lowering_.site(range_)}));
}

void PtxLowering::caveat(ir::LedgerKind kind, StringRef message) {
  build_.caveat(kind, message, lowering_.site(range_));
}

Value PtxLowering::address(const Instruction& instruction, std::size_t position, bool shared) {
  Value sum = build_.constant(Type::Ptr, 0);
  if (position >= instruction.operands.size()) return sum;
  for (const StringRef text : instruction.operands[position].terms)
    sum = build_.binary(Op::Add, sum, term(text));
  return shared ? build_.fromSharedWindow(sum) : sum;
}

bool PtxLowering::memory(const Instruction& instruction) {
  const StringRef name = instruction.name();
  if (name == "cp") return asyncCopy(instruction);
  if (name == "mbarrier") return mbarrier(instruction);
  if (name == "wgmma") return warpgroupProduct(instruction);
  if (name == "tcgen05") return tensorCore(instruction);
  if (name == "bar" || name == "barrier") {
    barrier(instruction);
    return true;
  }
  if (instruction.operands.size() < 2) return false;
  if (name == "clusterlaunchcontrol") return cancelCluster(instruction);
  if (instruction.has("async")) return asyncStore(instruction);
  if ((name == "ld" || name == "st" || name == "ldu") && spellsOutValues(instruction))
    loadOrStore(instruction);
  else if ((name == "atom" || name == "red") && spellsOutValues(instruction))
    atomic(instruction);
  else if (name == "ldmatrix" || name == "stmatrix")
    matrix(instruction);
  else
    return false;
  return true;
}

void PtxLowering::loadOrStore(const Instruction& instruction) {
  const bool stores = instruction.name() == "st";
  const Type type = typeOf(instruction);
  const Value start = address(instruction, stores ? 0 : 1, instruction.has("shared"));
  const std::vector<std::string> parts = partsOf(instruction, stores ? 1 : 0);
  const auto bytes = static_cast<std::uint32_t>(parts.size() * sizeOf(type));
  const ir::SiteId site =
      lowering_.site(range_, {.bytes = bytes,
                              .align = bytes,
                              .isVolatile = instruction.has("volatile"),
                              .uncached = instruction.has("cg") || instruction.has("cv")});
  for (const auto [index, part] : llvm::enumerate(parts)) {
    const auto offset = static_cast<std::uint32_t>(index * sizeOf(type));
    ir::Instr instr{.op = stores ? Op::Store : Op::Load,
                    .type = type,
                    .index = offset,
                    .site = site,
                    .args = {build_.offset(start, offset)}};
    if (orderingOf(instruction) != ir::Ordering::Usual) {
      instr = qualified(instruction, std::move(instr));
      instr.op = Op::Atomic;
      instr.mode = ir::mode(stores ? ir::AtomicKind::Store : ir::AtomicKind::Load);
    }
    if (stores) {
      instr.args.push_back(build_.bitcast(type, term(part)));
      build_.emit(std::move(instr));
    } else {
      assign(part, build_.compute(std::move(instr)));
    }
  }
}

void PtxLowering::atomic(const Instruction& instruction) {
  using enum ir::AtomicKind;
  ir::AtomicKind kind = Add;
  for (const StringRef part : llvm::split(instruction.opcode, '.')) {
    kind = llvm::StringSwitch<ir::AtomicKind>(part)
               .Case("exch", Exchange)
               .Case("min", Min)
               .Case("max", Max)
               .Case("and", And)
               .Case("or", Or)
               .Case("xor", Xor)
               .Case("inc", Inc)
               .Case("dec", Dec)
               .Case("cas", Cas)
               .Default(kind);
  }
  const Type type = typeOf(instruction);
  const std::size_t at = firstAddress(instruction);
  ir::Instr instr{
      .op = Op::Atomic,
      .type = type,
      .mode = ir::mode(kind),
      .site = lowering_.site(range_, {.bytes = sizeOf(type), .align = sizeOf(type)}),
      .args = {address(instruction, at, instruction.has("shared")), input(instruction, at + 1, type)}};
  if (kind == Cas) instr.args.push_back(input(instruction, at + 2, type));
  const Value old = build_.compute(qualified(instruction, std::move(instr)));
  if (at != 0) output(instruction, old);
}

/// Eight lanes for each matrix name one row of 16 bytes each.
void PtxLowering::matrix(const Instruction& instruction) {
  const bool stores = instruction.name() == "stmatrix";
  const std::int64_t rows = instruction.has("x4") ? 32 : instruction.has("x2") ? 16 : 8;
  const Value row = address(instruction, stores ? 0 : 1, instruction.has("shared"));
  const ir::SiteId site = lowering_.site(range_, {.bytes = 16, .align = 16});
  build_.when(rows == 32 ? build_.boolean(true) : build_.binary(Op::Lt, build_.lane(), build_.u32(rows)),
              site, [&] {
                build_.emit({.op = Op::Touch,
                             .mode = ir::mode(stores ? ir::TouchKind::Write : ir::TouchKind::Read),
                             .site = site,
                             .args = {row, build_.u32(16)}});
              });
  // No lane goes on before it has its part of every row, so none can overwrite a row that is yet to be read.
  if (!stores) {
    caveat(ir::LedgerKind::Premise, "ldmatrix is taken to order the lanes of its warp");
    build_.emit(
        {.op = Op::WarpSync, .site = lowering_.site(range_, {.collective = true}), .args = {build_.u32(-1)}});
  }
  unknownOutputs(instruction, ir::UnknownKind::Data, build_.builtin(ir::Builtin::ThreadRank));
}

/// bar.red result, id, count, predicate; the count may be left out.
void PtxLowering::namedVote(const Instruction& instruction) {
  const bool counted = instruction.operands.size() > 3;
  const Value predicate = input(instruction, counted ? 3 : 2, Type::Bool);
  const bool all = instruction.has("and");
  build_.emit({.op = Op::NamedBarrier,
               .mode = ir::mode(counted ? ir::NamedBarrierKind::Counted : ir::NamedBarrierKind::WholeBlock),
               .site = lowering_.site(range_),
               .args = {input(instruction, 1, Type::U32),
                        counted ? input(instruction, 2, Type::U32) : build_.builtin(ir::Builtin::BlockSize),
                        build_.boolean(true), all ? build_.negate(predicate) : predicate}});
  const Value votes =
      build_.compute({.op = Op::NamedVotes, .type = Type::U32, .site = lowering_.site(range_)});
  output(instruction,
         instruction.has("popc") ? votes : build_.binary(all ? Op::Eq : Op::Ne, votes, build_.u32(0)));
}

void PtxLowering::barrier(const Instruction& instruction) {
  const auto word = [&](std::size_t position) { return input(instruction, position, Type::U32); };
  if (instruction.has("warp")) {
    emit(Op::WarpSync, word(0));
  } else if (instruction.has("cluster")) {
    build_.emit(qualified(instruction, {.op = instruction.has("wait") ? Op::ClusterWait : Op::ClusterArrive,
                                        .site = lowering_.site(range_)}));
  } else if (instruction.has("red") && instruction.operands.size() == 3 && build_.constantOf(word(1)) == 0) {
    const ir::Vote kind = instruction.has("popc")  ? ir::Vote::Count
                          : instruction.has("and") ? ir::Vote::All
                                                   : ir::Vote::Any;
    output(instruction, build_.compute({.op = Op::Barrier,
                                        .mode = ir::mode(kind),
                                        .site = lowering_.site(range_),
                                        .args = {input(instruction, 2, Type::Bool)}}));
  } else if (instruction.has("red")) {
    namedVote(instruction);
  } else if (instruction.operands.size() > 1) {
    emit(Op::NamedBarrier, {word(0), word(1), build_.boolean(!instruction.has("arrive"))});
  } else if (build_.constantOf(word(0)) != 0 ||
             (instruction.name() == "barrier" && !instruction.has("aligned"))) {
    // Only number 0 is that of __syncthreads(), and the unaligned form lets threads meet from different
    // places.
    build_.emit({.op = Op::NamedBarrier,
                 .mode = ir::mode(ir::NamedBarrierKind::WholeBlock),
                 .site = lowering_.site(range_),
                 .args = {word(0), build_.builtin(ir::Builtin::BlockSize), build_.boolean(true)}});
  } else {
    emit(Op::Barrier, {});
  }
}

}  // namespace smemlint::frontend
