/// Asynchronous copies, mbarriers and the tensor cores of Hopper and Blackwell.

#include "ptx.h"
#include "tensor_map.h"

namespace smemlint::frontend {

using ir::Op;
using ir::Transfer;
using ir::Type;
using ir::Value;
using llvm::StringRef;

void PtxLowering::emit(Op op, Transfer transfer, llvm::ArrayRef<Value> args, std::uint32_t align) {
  build_.emit({.op = op,
               .mode = ir::mode(transfer),
               .site = lowering_.site(range_, {.align = align}),
               .args = {args.begin(), args.end()}});
}

bool PtxLowering::asyncCopy(const Instruction& instruction) {
  const Transfer transfer = instruction.has("bulk") ? Transfer::BulkStore : Transfer::Copy;
  if (instruction.has("commit_group")) {
    emit(Op::AsyncCommit, transfer, {});
  } else if (instruction.has("wait_all")) {
    emit(Op::AsyncCommit, transfer, {});
    emit(Op::AsyncWait, transfer, build_.u32(0));
  } else if (instruction.has("wait_group")) {
    emit(Op::AsyncWait, transfer, input(instruction, 0, Type::U32));
  } else if (instruction.has("bulk")) {
    return instruction.has("prefetch") || bulkCopy(instruction);
  } else if (instruction.has("mbarrier")) {
    emit(Op::AsyncArrive, transfer,
         {address(instruction, 0, instruction.has("shared")), build_.u32(instruction.has("noinc") ? 1 : 0)});
  } else {
    const Value bytes = input(instruction, 2, Type::U32);
    const auto known = static_cast<std::uint32_t>(build_.constantOf(bytes).value_or(4));
    build_.emit({.op = Op::AsyncCopy,
                 .site = lowering_.site(range_, {.bytes = known, .align = known}),
                 .args = {address(instruction, 0, true), bytes}});
  }
  return true;
}

/// Returns false for a copy that may involve another block.
bool PtxLowering::bulkCopy(const Instruction& instruction) {
  constexpr std::uint32_t kBulkAlignment = 16;
  constexpr std::uint32_t kTensorAlignment = 128;
  if (instruction.has("multicast") || !instruction.has("global") || usesPairOfBlocks(instruction) ||
      instruction.operands.size() < 2)
    return false;
  const bool tensor = instruction.has("tensor");
  const bool loads = instruction.has("mbarrier");
  const Value bytes = tensor ? boxBytes(build_, input(instruction, loads ? 1 : 0, Type::U64))
                             : input(instruction, 2, Type::I32);
  const std::uint32_t align = tensor ? kTensorAlignment : kBulkAlignment;
  if (loads) {
    const Transfer transfer = tensor ? Transfer::TensorLoad : Transfer::BulkLoad;
    emit(Op::AsyncCopy, transfer, {address(instruction, 0, true), bytes}, align);
    emit(Op::MbarrierCredit, transfer, {address(instruction, tensor ? 2 : 3, true), bytes});
  } else {
    emit(Op::AsyncRead, tensor ? Transfer::TensorStore : Transfer::BulkStore,
         {address(instruction, 1, true), bytes}, align);
  }
  return true;
}

bool PtxLowering::mbarrier(const Instruction& instruction) {
  constexpr std::uint32_t kBytes = 8;
  const std::size_t at = firstAddress(instruction);
  const Value object = address(instruction, at, instruction.has("shared"));
  const Value second = input(instruction, at + 1, Type::U32);
  const auto yield = [&](Op op, Type type, llvm::SmallVector<Value, 4> args) {
    const Value result =
        build_.compute({.op = op, .type = type, .site = lowering_.site(range_), .args = std::move(args)});
    if (at != 0) output(instruction, result);
  };
  if (instruction.has("expect_tx")) emit(Op::MbarrierExpect, {object, second});
  if (instruction.has("init")) {
    build_.emit({.op = Op::Touch,
                 .mode = ir::mode(ir::TouchKind::Locate),
                 .site = lowering_.site(range_, {.bytes = kBytes, .align = kBytes}),
                 .args = {object, build_.u32(kBytes)}});
    emit(Op::MbarrierInit, {object, second});
  } else if (instruction.has("arrive") || instruction.has("arrive_drop")) {
    const bool counted = instruction.operands.size() > at + 1 && !instruction.has("expect_tx");
    yield(Op::MbarrierArrive, Type::U32,
          {object, counted ? second : build_.u32(1), build_.boolean(instruction.has("arrive_drop"))});
  } else if (instruction.has("complete_tx")) {
    emit(Op::MbarrierCredit, Transfer::BulkLoad, {object, second});
  } else if (!instruction.has("try_wait") && !instruction.has("test_wait")) {
    return instruction.has("expect_tx") || instruction.has("inval");
  } else if (branches_) {
    emit(Op::MbarrierWait, {object, second});
    output(instruction, build_.boolean(true));
    waited_ = true;
  } else {
    yield(Op::MbarrierTest, Type::Bool, {object, second});
  }
  return true;
}

/// The number may be spliced into the name, as in `cta_group::%2`.
bool PtxLowering::usesPairOfBlocks(const Instruction& instruction) {
  const StringRef group = instruction.opcode.split("cta_group::").second.split('.').first;
  return !group.empty() && build_.constantOf(term(group)) != 1;
}

void PtxLowering::readMatrix(Transfer transfer, Value descriptor, Value rows, Value transposedElement) {
  const Value start =
      build_.binary(Op::Shl, build_.binary(Op::And, descriptor, 0x3fff, Type::U64), build_.u32(4));
  emit(Op::MatrixRead, transfer, {build_.fromSharedWindow(start), descriptor, rows, transposedElement});
}

/// wgmma.mma_async d, a, b, scale-d, scale-a, scale-b, transpose-a, transpose-b. An `a` in registers has no
/// flag.
bool PtxLowering::warpgroupProduct(const Instruction& instruction) {
  constexpr std::int64_t kRows = 64;
  constexpr std::size_t kFirstFlag = 6;
  std::int64_t columns = 0;
  if (instruction.has("commit_group")) return emit(Op::MatrixCommit, {}), true;
  if (instruction.has("wait_group")) return emit(Op::MatrixWait, input(instruction, 0, Type::U32)), true;
  if (!instruction.has("mma_async") || instruction.has("sp") || instruction.operands.size() < 3 ||
      instruction.opcode.split(".m64n").second.split('k').first.getAsInteger(10, columns))
    return instruction.has("fence");
  std::size_t flag = kFirstFlag;
  for (const std::size_t position : {1, 2}) {
    if (instruction.operands[position].terms.size() != 1) continue;
    readMatrix(Transfer::Wgmma, input(instruction, position, Type::U64),
               build_.u32(position == 1 ? kRows : columns),
               build_.binary(Op::Mul, input(instruction, flag++, Type::U32), build_.u32(2)));
  }
  unknownOutputs(instruction, ir::UnknownKind::Data, build_.builtin(ir::Builtin::ThreadRank));
  return true;
}

/// tcgen05. Tensor memory is not followed.
bool PtxLowering::tensorCore(const Instruction& instruction) {
  if (usesPairOfBlocks(instruction) || llvm::any_of(std::array{"multicast", "sp", "ws", "cp"},
                                                    [&](StringRef form) { return instruction.has(form); }))
    return false;
  if (instruction.has("alloc")) {
    // Every lane of the warp may read the address at once, as if it had stored it.
    build_.emit({.op = Op::Store,
                 .type = Type::U32,
                 .site = lowering_.site(range_, {.bytes = 4, .align = 4}),
                 .args = {address(instruction, 0, instruction.has("shared")), build_.u32(0)}});
  } else if (instruction.has("commit")) {
    emit(Op::AsyncArrive, Transfer::TensorCore, {address(instruction, 0, true), build_.u32(1)});
  } else if (instruction.has("mma") && instruction.operands.size() > 3) {
    const auto field = [&](std::int64_t shift, std::int64_t mask, std::int64_t unit) {
      const Value bits = build_.binary(Op::Shr, input(instruction, 3, Type::U32), build_.u32(shift));
      return build_.binary(Op::Mul, build_.binary(Op::And, bits, build_.u32(mask)), build_.u32(unit));
    };
    const std::int64_t element = instruction.opcode.contains("::f16")    ? 2
                                 : instruction.opcode.contains("::tf32") ? 4
                                                                         : 1;
    if (!instruction.operands[1].isAddress)
      readMatrix(Transfer::TensorCore, input(instruction, 1, Type::U64), field(24, 31, 16),
                 field(15, 1, element));
    readMatrix(Transfer::TensorCore, input(instruction, 2, Type::U64), field(17, 63, 8),
               field(16, 1, element));
  } else if (instruction.has("ld")) {
    unknownOutputs(instruction, ir::UnknownKind::Data, build_.builtin(ir::Builtin::ThreadRank));
  }
  return true;
}

}  // namespace smemlint::frontend
