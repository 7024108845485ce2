#include <llvm/Support/xxhash.h>

#include "machine.h"
#include "smemlint/ir/evaluate.h"

namespace smemlint::explore {

using ir::Op;
using ir::Type;

namespace {

constexpr std::int64_t kZero = 0;

/// Calls `body` with the operation and the type as constants, for those that indices are made of.
template <typename Body>
bool specialize(Op op, Type type, Body body) {
  const auto withType = [&]<Op kOp>() {
    switch (type) {
      case Type::I32: body.template operator()<kOp, Type::I32>(); return true;
      case Type::U32: body.template operator()<kOp, Type::U32>(); return true;
      case Type::I64: body.template operator()<kOp, Type::I64>(); return true;
      case Type::Ptr:
      case Type::U64: body.template operator()<kOp, Type::U64>(); return true;
      default: return false;
    }
  };
  switch (op) {
    case Op::Add: return withType.template operator()<Op::Add>();
    case Op::Sub: return withType.template operator()<Op::Sub>();
    case Op::Mul: return withType.template operator()<Op::Mul>();
    case Op::And: return withType.template operator()<Op::And>();
    case Op::Or: return withType.template operator()<Op::Or>();
    case Op::Xor: return withType.template operator()<Op::Xor>();
    case Op::Shl: return withType.template operator()<Op::Shl>();
    case Op::Shr: return withType.template operator()<Op::Shr>();
    case Op::Div: return withType.template operator()<Op::Div>();
    case Op::Rem: return withType.template operator()<Op::Rem>();
    case Op::Min: return withType.template operator()<Op::Min>();
    case Op::Le: return withType.template operator()<Op::Le>();
    case Op::Ne: return withType.template operator()<Op::Ne>();
    case Op::Convert: return withType.template operator()<Op::Convert>();
    case Op::Lt: return withType.template operator()<Op::Lt>();
    case Op::Eq: return withType.template operator()<Op::Eq>();
    default: return false;
  }
}

}  // namespace

Machine::Operand Machine::operand(ir::Value value) const {
  const Column& column = columns_[value];
  if (column.uniform) return {&column.scalar, 0};
  return {storage_[plan_.values[value].slot].data(), ~std::size_t{0}};
}

Machine::Operand Machine::operand(const ir::Instr& instr, unsigned position) const {
  return position < instr.args.size() ? operand(instr.args[position]) : Operand{&kZero, 0};
}

Taint Machine::taintOf(const ir::Instr& instr) const {
  Taint taint = 0;
  for (const ir::Value arg : instr.args) taint |= columns_[arg].taint;
  return taint;
}

std::optional<std::int64_t> Machine::agreed(Operand values) const {
  const std::int64_t first = values[threads_.front()];
  const bool agree = values.mask == 0 ||
                     std::ranges::all_of(threads_, [&](Thread thread) { return values[thread] == first; });
  return agree ? std::optional(first) : std::nullopt;
}

/// Whether no other group can still need the register's old value.
bool Machine::ownsRegister(ir::Value target) const {
  const ir::LiveRange& range = plan_.values[target];
  const auto inRange = [&](const Group& group) { return range.first <= group.pc && group.pc <= range.last; };
  return (ready_.empty() || ready_.back().pc > range.last || std::ranges::none_of(ready_, inRange)) &&
         std::ranges::none_of(waiting_, inRange);
}

void Machine::assign(ir::Value target, Word word, ViewTracker::Id view) {
  if (target == ir::kNoValue) return;
  Column& column = columns_[target];
  if (ownsRegister(target)) {
    column = {word.bits, word.taint | column.control, column.control, view, true};
  } else if (column.uniform && column.scalar == word.bits) {
    column.taint |= word.taint;
  } else {
    std::int64_t* values = assignEach(target, word.taint, view);
    for (const Thread thread : threads_) values[thread] = word.bits;
  }
}

std::int64_t* Machine::assignEach(ir::Value target, Taint taint, ViewTracker::Id view) {
  run_.work += threads_.size();
  if (target == ir::kNoValue) return scratch_.data();
  const Plan::Value& info = plan_.values[target];
  std::vector<std::int64_t>& values = storage_[info.slot];
  values.resize(threadCount_);
  Column& column = columns_[target];
  if (ownsRegister(target)) {
    column.taint = taint | column.control;
    column.view = view;
  } else {
    column.taint |= taint;
    if (column.view != view) column.view = column.view == 0 ? view : 0;
    // The storage is shared with other registers, so only the threads that hold this one may be filled in.
    for (const auto* groups : {&ready_, &waiting_}) {
      for (const Group& group : *groups) {
        if (!column.uniform || group.pc < info.first || group.pc > info.last) continue;
        for (const Thread thread : group.threads) values[thread] = column.scalar;
      }
    }
  }
  column.uniform = false;
  return values.data();
}

void Machine::assignScratch(ir::Value target, Taint taint) {
  if (target == ir::kNoValue) return;
  if (const auto common = agreed({scratch_.data(), ~std::size_t{0}})) return assign(target, {*common, taint});
  std::int64_t* values = assignEach(target, taint);
  for (const Thread thread : threads_) values[thread] = scratch_[thread];
}

void Machine::arithmetic(const ir::Instr& instr) {
  const Operand a = operand(instr, 0);
  const Operand b = operand(instr, 1);
  const Operand c = operand(instr, 2);
  const Type from = plan_.values[instr.args[0]].type;
  const Taint taint = taintOf(instr) | (instr.op == Op::Doubt ? kGuess : 0);
  ViewTracker::Id view = 0;
  if (views_ && instr.op != Op::Distance && !isComparison(instr.op)) {
    for (const ir::Value arg : instr.args) view = view != 0 ? view : columns_[arg].view;
  }
  if ((a.mask | b.mask | c.mask) == 0)
    return assign(instr.result, {ir::evaluate(instr, from, a[0], b[0], c[0]), taint}, view);

  std::int64_t* out = assignEach(instr.result, taint, view);
  const auto integers = [&]<Op kOp, Type kType>() {
    const auto compute = [](std::int64_t x, std::int64_t y) {
      return kOp == Op::Convert ? ir::wrap(kType, x) : ir::evaluateInteger(kOp, kType, x, y);
    };
    // The compiler vectorises the usual cases, in which the whole block takes part.
    const std::size_t count = threadCount_;
    if (threads_.size() != count || a.mask == 0) {
      for (const Thread thread : threads_) out[thread] = compute(a[thread], b[thread]);
    } else if (b.mask == 0) {
      const std::int64_t common = b[0];
      for (std::size_t thread = 0; thread < count; ++thread) out[thread] = compute(a.values[thread], common);
    } else {
      for (std::size_t thread = 0; thread < count; ++thread)
        out[thread] = compute(a.values[thread], b.values[thread]);
    }
  };
  if (!isFloat(from) && specialize(instr.op, instr.type, integers)) return;
  if (instr.op == Op::Copy) {
    for (const Thread thread : threads_) out[thread] = a[thread];
    return;
  }
  run_.work += threads_.size();
  for (const Thread thread : threads_)
    out[thread] = ir::evaluate(instr, from, a[thread], b[thread], c[thread]);
}

void Machine::builtin(const ir::Instr& instr) {
  if (launch_ == nullptr) return assign(instr.result, {0, kGuess});
  const Dim3 shape = launch_->shape();
  const unsigned axis = instr.index;
  switch (instr.as<ir::Builtin>()) {
    case ir::Builtin::BlockDim: return assign(instr.result, launch_->block.at(axis));
    case ir::Builtin::GridDim: return assign(instr.result, launch_->grid.at(axis));
    case ir::Builtin::BlockSize:
      return assign(instr.result, {static_cast<std::int64_t>(shape.volume()), launch_->shapeTaint()});
    case ir::Builtin::DynamicBytes:
      return assign(instr.result, launch_->dynamicBytes.value_or(Word{kDefaultSharedLimit, kGuess}));
    case ir::Builtin::BlockIdx: {
      const Word index = inputs_.blockIndex(scenario_, axis, launch_->grid.at(axis));
      (axis == 0 ? run_.blockIndex.x : axis == 1 ? run_.blockIndex.y : run_.blockIndex.z) = index.bits;
      return assign(instr.result, index);
    }
    default: break;
  }
  const bool isRank = instr.as<ir::Builtin>() == ir::Builtin::ThreadRank;
  const std::uint32_t stride = isRank || axis == 0 ? 1 : axis == 1 ? shape.x : shape.x * shape.y;
  const std::uint32_t extent = isRank ? kMaxBlockSize : shape[axis];
  const Thread base = options_.onlyThread.value_or(0);
  std::vector<std::int64_t>& indices = threadIndices_.at(isRank ? 3 : axis);
  for (std::size_t thread = indices.size(); thread < threadCount_; ++thread)
    indices.push_back((base + thread) / stride % extent);
  scratch_ = indices;
  assignScratch(instr.result, isRank ? launch_->shapeTaint() : launch_->block.at(axis).taint);
}

void Machine::parameter(const ir::Instr& instr) {
  const auto& params = plan_.program.params;
  const bool given = launch_ != nullptr && launch_->arguments.size() == params.size();
  if (given && (launch_->arguments[instr.index].taint & kGuess) == 0) {
    const Word argument = launch_->arguments[instr.index];
    return assign(instr.result, {ir::convert(instr.type, launch_->argumentTypes[instr.index], argument.bits),
                                 argument.taint});
  }
  const ir::Param& param = params[instr.index];
  const std::uint64_t key =
      mix(llvm::xxh3_64bits(param.name), instr.index * 2 + (launch_ != nullptr ? 1 : 0));
  assign(instr.result, inputs_.get(scenario_, key, instr.type, param.name,
                                   param.enumerator ? std::optional(0) : std::nullopt));
}

void Machine::unknown(const ir::Instr& instr) {
  using enum ir::UnknownKind;
  const auto kind = instr.as<ir::UnknownKind>();
  const std::string& name = plan_.program.strings[instr.index];
  const std::uint64_t identity = llvm::xxh3_64bits(name);
  const auto keyOf = [&](Thread thread) {
    std::uint64_t key = identity;
    for (const ir::Value arg : instr.args)
      key = kind == Function ? key + mix(operand(arg)[thread]) : mix(key, operand(arg)[thread]);
    return key;
  };
  if (kind == Input || kind == Choice)
    return assign(instr.result, inputs_.get(scenario_, keyOf(threads_.front()), instr.type,
                                            instr.site != 0 ? plan_.site(pc_).text : name,
                                            kind == Choice ? std::optional(0) : std::nullopt));

  // A function of data is data; a function of anything else has a true value, which is not known here.
  Taint taint = taintOf(instr);
  taint |= kind == Data ? kThreadData : kind == Lost || (taint & kData) == 0 ? kGuess : 0;
  if (kind == Lost && launch_ == nullptr) return assign(instr.result, {scenario_.size, taint});
  if (std::ranges::all_of(instr.args, [&](ir::Value arg) { return columns_[arg].uniform; }))
    return assign(instr.result, {inputs_.data(scenario_, keyOf(0), instr.type), taint});
  run_.work += 4 * threads_.size();
  for (const Thread thread : threads_) scratch_[thread] = inputs_.data(scenario_, keyOf(thread), instr.type);
  assignScratch(instr.result, taint);
}

/// A pointer that differs from thread to thread, or points elsewhere, names no part of the dynamic buffer.
void Machine::view(const ir::Instr& instr) {
  const Column source = columns_[instr.args[0]];
  const auto pointer = agreed(operand(instr, 0));
  const ir::Address address = ir::decode(pointer.value_or(0));
  const bool uniform = source.uniform || threads_.size() == threadCount_;
  if (!views_ || !uniform || address.space != ir::Space::Shared ||
      address.object != plan_.program.dynamicObject())
    return arithmetic(instr);
  assign(instr.result, {*pointer, source.taint}, views_->name(instr.index, source.view, address.offset));
}

void Machine::shuffle(const ir::Instr& instr) {
  const Operand values = operand(instr, 0);
  const Operand distances = operand(instr, 1);
  const Operand widths = operand(instr, 2);
  llvm::SmallVector<std::uint32_t, 32> present(liveLanes_.size());
  for (const Thread thread : threads_) present[thread / kWarpSize] |= 1U << (thread % kWarpSize);
  run_.work += 2 * threads_.size();
  for (const Thread thread : threads_) {
    const std::int64_t lane = thread % kWarpSize;
    const std::int64_t width = std::clamp<std::int64_t>(widths[thread], 1, kWarpSize);
    const std::int64_t first = lane / width * width;
    const std::int64_t distance = distances[thread] & (kWarpSize - 1);
    std::int64_t source = first + distance % width;
    if (instr.as<ir::ShuffleKind>() == ir::ShuffleKind::Up)
      source = lane - distance < first ? lane : lane - distance;
    if (instr.as<ir::ShuffleKind>() == ir::ShuffleKind::Down) source = lane + distance;
    if (instr.as<ir::ShuffleKind>() == ir::ShuffleKind::Xor) source = lane ^ distance;
    const bool valid = source < std::min<std::int64_t>(first + width, kWarpSize) &&
                       (present[thread / kWarpSize] >> source & 1) != 0;
    scratch_[thread] = values[valid ? thread - lane + source : thread];
  }
  assignScratch(instr.result, taintOf(instr));
}

void Machine::combineWarp(const ir::Instr& instr) {
  const Operand masks = operand(instr, 0);
  const Operand values = operand(instr, 1);
  run_.work += 2 * threads_.size();
  const llvm::ArrayRef<Thread> all(threads_);
  for (std::size_t start = 0; start < all.size();) {
    const auto warp = all.drop_front(start).take_while(
        [&](Thread thread) { return thread / kWarpSize == all[start] / kWarpSize; });
    start += warp.size();
    for (const auto [position, thread] : llvm::enumerate(warp)) {
      if (position != 0 && instr.op != Op::Match && masks[thread] == masks[warp[position - 1]]) {
        scratch_[thread] = scratch_[warp[position - 1]];
        continue;
      }
      std::optional<std::int64_t> total;
      for (const Thread other : warp) {
        if ((masks[thread] >> (other % kWarpSize) & 1) == 0) continue;
        const bool counts = instr.op == Op::Match ? values[other] == values[thread] : values[other] != 0;
        const std::int64_t part =
            instr.op == Op::WarpReduce ? values[other] : std::int64_t{counts} << (other % kWarpSize);
        total = !total ? part
                       : ir::evaluateBinary(instr.op == Op::WarpReduce ? instr.as<Op>() : Op::Or, instr.type,
                                            *total, part);
      }
      scratch_[thread] = total.value_or(0);
    }
  }
  assignScratch(instr.result, taintOf(instr) | controlTaint(pc_));
}

}  // namespace smemlint::explore
