#include "smemlint/ir/contribution.h"

#include <llvm/ADT/Sequence.h>

namespace smemlint::ir {
namespace {

/// A linear function of threadIdx, plus a term that is uniform among the threads that run together.
struct Affine {
  std::array<std::uint64_t, 3> slope{};
  std::optional<std::uint64_t> constant;  ///< The whole value, if it is known.

  bool operator==(const Affine&) const = default;

  [[nodiscard]] bool isFlat() const { return slope == Affine().slope; }
  [[nodiscard]] Affine times(std::uint64_t factor) const {
    return {{slope[0] * factor, slope[1] * factor, slope[2] * factor},
            constant ? std::optional(*constant * factor) : std::nullopt};
  }
  [[nodiscard]] Affine plus(const Affine& other) const {
    return {{slope[0] + other.slope[0], slope[1] + other.slope[1], slope[2] + other.slope[2]},
            constant && other.constant ? std::optional(*constant + *other.constant) : std::nullopt};
  }
  /// The value in one thread, truncated to 32 bits since an index may have been computed in 32 bits.
  [[nodiscard]] std::uint32_t at(std::uint32_t rank, Dim3 block) const {
    return static_cast<std::uint32_t>(slope[0] * (rank % block.x) + slope[1] * (rank / block.x % block.y) +
                                      slope[2] * (rank / block.x / block.y));
  }
};

/// The values that are affine in the thread's index, in a block of one shape.
class AffineValues {
 public:
  AffineValues(const Program& program, const Uniformity& uniformity, Dim3 block)
      : program_(program), uniformity_(uniformity), block_(block), forms_(program.values.size()) {
    std::vector<bool> assigned(program.values.size());
    for (const auto [value, info] : llvm::enumerate(program.values)) {
      if (info.constant) forms_[value] = Affine{.constant = info.bits};
    }
    for (bool changed = true; std::exchange(changed, false);) {
      for (const auto [pc, instr] : llvm::enumerate(program.code)) {
        if (instr.result == kNoValue) continue;
        std::optional<Affine> form = isAssignedInStep(pc) ? derive(instr) : std::nullopt;
        if (!form && (uniformity.of(instr.result) & Uniformity::kThread) == 0) form = Affine{};
        if (assigned[instr.result]) form = join(form, forms_[instr.result]);
        assigned[instr.result] = true;
        changed |= std::exchange(forms_[instr.result], form) != form;
      }
    }
  }

  [[nodiscard]] const std::optional<Affine>& of(Value value) const { return forms_[value]; }

 private:
  static std::optional<Affine> join(const std::optional<Affine>& a, const std::optional<Affine>& b) {
    if (!a || !b || a->slope != b->slope) return std::nullopt;
    return a == b ? *a : Affine{a->slope};
  }

  /// Whether all threads that read the result together have run this assignment equally often. True of the
  /// threads still in a loop, even if others have left.
  [[nodiscard]] bool isAssignedInStep(Pc pc) const {
    const ScopeTree& structure = uniformity_.structure();
    const LiveRange& range = uniformity_.range(program_.code[pc].result);
    if (!range.dominated) return false;
    if (pc == range.first || (uniformity_.ofControl(pc) & Uniformity::kThread) == 0) return true;
    const Pc loop = structure.loopAround(pc);
    return loop != kNoPc && structure.parent(pc) == loop && range.last <= structure.end(loop) &&
           structure.parent(loop) == structure.parent(range.first);
  }

  [[nodiscard]] std::optional<Affine> deriveBuiltin(const Instr& instr) const {
    Affine form;
    switch (instr.as<Builtin>()) {
      case Builtin::ThreadIdx: form.slope.at(instr.index) = 1; return form;
      case Builtin::ThreadRank: return Affine{{1, block_.x, std::uint64_t{block_.x} * block_.y}};
      case Builtin::BlockDim: return Affine{.constant = block_[instr.index]};
      case Builtin::BlockSize: return Affine{.constant = block_.volume()};
      default: return std::nullopt;
    }
  }

  [[nodiscard]] std::optional<Affine> derive(const Instr& instr) const {
    if (instr.op == Op::Builtin) return deriveBuiltin(instr);
    if (!isArithmetic(instr.op) || !llvm::all_of(instr.args, [&](Value arg) { return of(arg).has_value(); }))
      return std::nullopt;
    const auto isWideInteger = [](Type type) { return !isFloat(type) && sizeOf(type) >= 4; };
    if (isWideInteger(instr.type) && isWideInteger(program_.typeOf(instr.args[0]))) {
      const Affine& a = *of(instr.args.front());
      const Affine& b = *of(instr.args.back());
      if (instr.op == Op::Copy || instr.op == Op::Convert || instr.op == Op::Bitcast) return a;
      if (instr.op == Op::Add) return a.plus(b);
      if (instr.op == Op::Sub) return a.plus(b.times(UINT64_MAX));
      if (instr.op == Op::Mul && (a.constant || b.constant))
        return a.constant ? b.times(*a.constant) : a.times(*b.constant);
      if (instr.op == Op::Shl && b.constant && *b.constant < 32) return a.times(1ULL << *b.constant);
    }
    const bool flat = llvm::all_of(instr.args, [&](Value arg) { return of(arg)->isFlat(); });
    return flat ? std::optional(Affine{}) : std::nullopt;
  }

  const Program& program_;
  const Uniformity& uniformity_;
  Dim3 block_;
  std::vector<std::optional<Affine>> forms_;
};

/// Whose data a value holds: the thread's own, or others'. A register has one bit for each path to it.
enum DataOrigin : std::uint8_t {
  kZero = 1,      ///< The constant zero.
  kCommon = 2,    ///< Indices, arguments, and data that all threads read.
  kOwn = 4,       ///< The thread's own data, possibly mixed with common values.
  kPooled = 8,    ///< Anything else, such as data from another thread.
  kShifted = 16,  ///< The thread's own data plus a term that is equal in all threads.
};

bool isOwnOrZero(unsigned origins) { return (origins & ~kZero) == kOwn; }
bool isOwnAddress(unsigned origins) { return origins != 0 && (origins & ~(kOwn | kShifted)) == 0; }

/// Computes each value's DataOrigin, relative to the threads that update one element.
class ValueProvenance {
 public:
  ValueProvenance(const Program& program, const PointsTo& pointsTo, const Uniformity& uniformity, Dim3 block,
                  const Instr& store)
      : program_(program),
        pointsTo_(pointsTo),
        uniformity_(uniformity),
        block_(block),
        affine_(program, uniformity, block),
        element_(affine_.of(store.args[0]).value_or(Affine{})),
        written_(pointsTo.writtenBuffers()),
        origins_(program.values.size()) {
    for (const auto [value, info] : llvm::enumerate(program.values)) {
      if (info.constant) origins_[value] = info.bits == 0 ? kZero : kCommon;
    }
    for (bool changed = true; std::exchange(changed, false);) {
      for (const auto [pc, instr] : llvm::enumerate(program.code)) {
        if (instr.result == kNoValue) continue;
        const unsigned all = of(instr.result) | derive(pc);
        changed |= std::exchange(origins_[instr.result], all) != all;
      }
    }
  }

  [[nodiscard]] unsigned of(Value value) const { return origins_[value]; }

  /// Whose data an addend holds. In `if (data[tid]) n += 1`, the constant counts as the thread's own data.
  [[nodiscard]] unsigned ofAddend(Value addend, Pc pc) const {
    if (!program_.constantOf(addend)) return of(addend);
    const ScopeTree& structure = uniformity_.structure();
    for (Pc scope = structure.parent(pc); scope != kNoPc; scope = structure.parent(scope)) {
      if (program_.code[scope].op != Op::If) continue;
      const unsigned condition = of(program_.code[scope].args[0]);
      if (pc < structure.middle(scope) ? isOwnOrZero(condition) : condition == kOwn) return kOwn;
    }
    return of(addend);
  }

 private:
  [[nodiscard]] unsigned derive(Pc pc) const {
    const Instr& instr = program_.code[pc];
    switch (instr.op) {
      case Op::Builtin:
      case Op::Param:
      case Op::Cluster: return kCommon;
      case Op::View: return of(instr.args[0]);
      case Op::Load: return deriveLoad(instr);
      case Op::Copy: return startsConjunction(pc) ? kZero : of(instr.args[0]);
      case Op::Convert:
      case Op::Bitcast: return of(instr.args[0]);
      case Op::Select: return of(instr.args[1]) | of(instr.args[2]);
      case Op::Add:
        if (instr.result == instr.args[0])
          return combine(instr.op, of(instr.args[0]), ofAddend(instr.args[1], pc));
        break;
      case Op::Unknown:
        if (!isFunctionOfOperands(instr)) return kPooled;
        break;
      default:
        if (!isArithmetic(instr.op)) return kPooled;
    }
    unsigned origins = combine(instr.op, of(instr.args.front()), of(instr.args.back()));
    for (const Value arg : instr.args) origins |= of(arg) & kPooled;
    return origins;
  }

  static unsigned combine(Op op, unsigned left, unsigned right) {
    const auto ofPair = [op](unsigned both) -> unsigned {
      if ((both & kPooled) != 0) return kPooled;
      if ((both & kZero) != 0 && (op == Op::Mul || op == Op::And)) return kZero;
      const bool adds = op == Op::Add || op == Op::Sub;
      const bool scales = (op == Op::Mul || op == Op::Div) && both == (kShifted | kCommon);
      if ((both & (kOwn | kShifted)) != 0)
        return scales || (adds && (both & (kCommon | kShifted)) != 0) ? kShifted : kOwn;
      return both == kZero && llvm::is_contained({Op::Add, Op::Sub, Op::Or, Op::Xor, Op::Min, Op::Max}, op)
                 ? kZero
                 : kCommon;
    };
    unsigned origins = 0;
    for (const unsigned a : {kZero, kCommon, kOwn, kPooled, kShifted}) {
      for (const unsigned b : {kZero, kCommon, kOwn, kPooled, kShifted}) {
        if ((left & a) != 0 && (right & b) != 0) origins |= ofPair(a | b);
      }
    }
    return origins;
  }

  /// Whether `pc` is the `r = a` in `r = a; if (a) r = b;`, the lowering of `a && b`; only 0 survives it.
  [[nodiscard]] bool startsConjunction(Pc pc) const {
    const Code& code = program_.code;
    return pc + 1 < code.size() && code[pc + 1].op == Op::If && code[pc + 1].args[0] == code[pc].args[0] &&
           code[uniformity_.structure().middle(pc + 1) - 1].result == code[pc].result;
  }

  [[nodiscard]] unsigned deriveLoad(const Instr& load) const {
    const Value address = load.args[0];
    const PointsTo::Targets& targets = pointsTo_.of(address);
    if (targets.empty() || pointsTo_.anyLocal(targets)) return kPooled;
    const std::optional<Affine>& form = affine_.of(address);
    if (form && form->isFlat()) return kCommon;
    // Memory that the kernel writes may hold a total that was broadcast to all threads.
    if (pointsTo_.anyShared(targets) || written_.intersects(pointsTo_.buffers(address))) return kPooled;
    return form && isDistinctPerThread(*form) ? kOwn : kPooled;
  }

  /// Whether the threads that update one element all have different addresses.
  [[nodiscard]] bool isDistinctPerThread(const Affine& address) const {
    std::set<std::pair<std::uint32_t, std::uint32_t>> seen;
    return llvm::all_of(llvm::seq<std::uint32_t>(block_.volume()), [&](std::uint32_t rank) {
      return seen.emplace(element_.at(rank, block_), address.at(rank, block_)).second;
    });
  }

  const Program& program_;
  const PointsTo& pointsTo_;
  const Uniformity& uniformity_;
  Dim3 block_;
  AffineValues affine_;
  Affine element_;
  PointsTo::Targets written_;
  std::vector<unsigned> origins_;
};

/// The one instruction that computes a value, apart from conversions; null if there are several or none.
const Instr* sourceOf(const Program& program, const Uniformity& uniformity, Value value) {
  const LiveRange& range = uniformity.range(value);
  if (range.definitions != 1 || !range.dominated) return nullptr;
  const Instr& source = program.code[range.first];
  return source.op == Op::Convert ? sourceOf(program, uniformity, source.args[0]) : &source;
}

}  // namespace

bool addsOwnContribution(const Program& program, const PointsTo& pointsTo, const Uniformity& uniformity,
                         Dim3 block, Pc store) {
  const Instr& write = program.code[store];
  const Instr* update = sourceOf(program, uniformity, write.args[1]);
  if (update == nullptr || !isArithmetic(update->op) || update->args.size() != 2) return false;
  const auto readsShared = [&](Value operand) {
    const Instr* source = sourceOf(program, uniformity, operand);
    return source != nullptr && source->op == Op::Load && pointsTo.touchesShared(*source);
  };
  // One operand is the element's old value, and the other the contribution.
  if (readsShared(update->args[0]) == readsShared(update->args[1])) return false;
  const Value addend = update->args[readsShared(update->args[0]) ? 1 : 0];

  const ValueProvenance provenance(program, pointsTo, uniformity, block, write);
  return isOwnOrZero(provenance.ofAddend(addend, store)) ||
         (isOwnAddress(provenance.of(write.args[0])) && program.constantOf(addend));
}

}  // namespace smemlint::ir
