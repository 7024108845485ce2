#include "smemlint/ir/retries.h"

#include <map>

#include "smemlint/ir/evaluate.h"
#include "smemlint/ir/ledger.h"
#include "smemlint/ir/limits.h"
#include "smemlint/ir/points_to.h"
#include "smemlint/ir/structure.h"

namespace smemlint::ir {
namespace {

/// Explores the code after an mbarrier test, propagating constants and the test's result.
class CodeAfterTest {
 public:
  CodeAfterTest(const Program& program, const ScopeTree& structure, const PointsTo& pointsTo, Pc test,
                bool passed)
      : program_(program), structure_(structure), pointsTo_(pointsTo) {
    open_.push_back({test + 1, {{program.code[test].result, passed ? 1 : 0}}});
    for (std::set<Position> seen; !open_.empty() && !doesOtherWork;) {
      Position position = std::move(open_.back());
      open_.pop_back();
      retries |= position.first == test;
      if (position.first == test || !seen.insert(position).second) continue;
      doesOtherWork = seen.size() > limits::kRetryLoopSteps || position.first == program.code.size() ||
                      isOtherWork(program.code[position.first]);
      if (!doesOtherWork) step(position.first, std::move(position.second));
      if (passed && open_.size() > 1) break;
    }
  }

  /// The instructions visited; after a passed test, only up to the first undecided branch.
  std::set<Pc> path;
  bool retries = false;
  bool doesOtherWork = false;  ///< Some path does more than wait before it repeats the test.
  bool givesUp = false;        ///< Some path returns from the kernel.

 private:
  using Known = std::map<Value, std::int64_t>;
  using Position = std::pair<Pc, Known>;

  [[nodiscard]] bool isOtherWork(const Instr& instr) const {
    return pointsTo_.touchesShared(instr) || has(instr.op, kAcrossWarps) || isExchange(instr.op);
  }

  [[nodiscard]] std::optional<std::int64_t> valueOf(const Instr& instr, unsigned position,
                                                    const Known& known) const {
    if (position >= instr.args.size()) return 0;
    const auto found = known.find(instr.args[position]);
    return found != known.end() ? std::optional(found->second) : program_.constantOf(instr.args[position]);
  }

  [[nodiscard]] std::optional<std::int64_t> compute(const Instr& instr, const Known& known) const {
    if (!isArithmetic(instr.op)) return std::nullopt;
    const auto a = valueOf(instr, 0, known);
    const auto b = valueOf(instr, 1, known);
    const auto c = valueOf(instr, 2, known);
    if (instr.op == Op::And && (a == 0 || b == 0)) return 0;
    return a && b && c ? std::optional(evaluate(instr, program_.typeOf(instr.args[0]), *a, *b, *c))
                       : std::nullopt;
  }

  void step(Pc pc, Known known) {
    const Instr& instr = program_.code[pc];
    path.insert(pc);
    if (instr.result != kNoValue) {
      const auto result = compute(instr, known);
      result ? void(known[instr.result] = *result) : void(known.erase(instr.result));
    }
    Pc last = pc;
    switch (instr.op) {
      case Op::If: {
        const auto way = valueOf(instr, 0, known);
        if (!way) open_.emplace_back(structure_.middle(pc) + 1, known);
        if (way == 0) last = structure_.middle(pc);
        break;
      }
      case Op::Else: last = structure_.end(structure_.parent(pc)); break;
      case Op::Break: last = structure_.end(structure_.target(pc)); break;
      case Op::End:
        if (program_.code[structure_.parent(pc)].op == Op::Loop) last = structure_.parent(pc);
        break;
      case Op::Exit: givesUp = true; return;
      case Op::Abort: return;
      default: break;
    }
    open_.emplace_back(last + 1, std::move(known));
  }

  const Program& program_;
  const ScopeTree& structure_;
  const PointsTo& pointsTo_;
  std::vector<Position> open_;
};

/// Finds what can change between two attempts of an mbarrier test.
class RetryLoop {
 public:
  RetryLoop(const Program& program, const ScopeTree& structure, const PointsTo& pointsTo,
            const CodeAfterTest& failure)
      : program_(program), structure_(structure), path_(failure.path) {
    std::set<Value> assigned;
    for (const Pc pc : path_) {
      assigned.insert(program.code[pc].result);
      changesMemory_ |= writes(program.code[pc]) && !pointsTo.touchesGlobal(program.code[pc]);
    }
    assigned.erase(kNoValue);
    for (const auto [pc, instr] : llvm::enumerate(program.code)) {
      if (path_.contains(pc)) continue;
      if (assigned.contains(instr.result)) varying_.insert(instr.result);
      llvm::copy_if(instr.args, std::inserter(usedElsewhere_, usedElsewhere_.end()),
                    [&](Value arg) { return assigned.contains(arg); });
    }
    carried_ = varying_;
    while (spread()) {
    }
  }

  [[nodiscard]] bool isSameEachTime(const Instr& test) const {
    return !changesMemory_ && llvm::none_of(test.args, [&](Value arg) { return varying_.contains(arg); });
  }

  /// The registers through which later code can observe the number of failed attempts.
  [[nodiscard]] std::set<Value> observableRegisters(const CodeAfterTest& success) const {
    std::set<Value> found;
    std::ranges::set_intersection(carried_, usedElsewhere_, std::inserter(found, found.end()));
    for (const Pc pc : success.path) {
      const Instr& instr = program_.code[pc];
      if (!llvm::is_contained(instr.args, instr.result)) found.erase(instr.result);
    }
    return found;
  }

 private:
  /// One pass that finds the registers that may differ between attempts. Returns whether it found more.
  bool spread() {
    const std::size_t before = varying_.size();
    Pc chosenUntil = 0;
    for (const Pc pc : path_) {
      const Instr& instr = program_.code[pc];
      const bool varies = llvm::any_of(instr.args, [&](Value arg) { return varying_.contains(arg); });
      if (instr.op == Op::If && varies && structure_.reach(pc) == pc)
        chosenUntil = std::max(chosenUntil, structure_.end(pc));
      if (instr.result != kNoValue && (varies || pc < chosenUntil || instr.op == Op::Atomic))
        varying_.insert(instr.result);
    }
    return varying_.size() != before;
  }

  const Program& program_;
  const ScopeTree& structure_;
  const std::set<Pc>& path_;
  std::set<Value> carried_;  ///< Registers assigned both in the retry loop and outside it.
  std::set<Value> varying_;
  std::set<Value> usedElsewhere_;
  bool changesMemory_ = false;
};

}  // namespace

bool waitInsteadOfRetrying(Program& program) {
  const Code& code = program.code;
  if (llvm::none_of(code, [](const Instr& instr) { return instr.op == Op::MbarrierTest; })) return false;
  const ScopeTree structure(code);
  const PointsTo pointsTo(program);
  Code changed;
  for (const auto [pc, instr] : llvm::enumerate(code)) {
    changed.push_back(instr);
    if (instr.op != Op::MbarrierTest || structure.loopAround(pc) == kNoPc) continue;
    const CodeAfterTest failure(program, structure, pointsTo, pc, /*passed=*/false);
    if (!failure.retries || failure.doesOtherWork) continue;
    const RetryLoop retry(program, structure, pointsTo, failure);
    if (!retry.isSameEachTime(instr)) continue;

    changed.back() = {
        .op = Op::MbarrierWait, .ordering = instr.ordering, .site = instr.site, .args = instr.args};
    changed.push_back({.op = Op::Copy,
                       .type = Type::Bool,
                       .result = instr.result,
                       .args = {program.constant(Type::Bool, 1)}});
    for (const Value trace :
         retry.observableRegisters({program, structure, pointsTo, static_cast<Pc>(pc), /*passed=*/true}))
      changed.push_back({.op = Op::Guess, .type = program.typeOf(trace), .result = trace, .args = {trace}});
    if (!failure.givesUp) continue;
    changed.push_back({.op = Op::Caveat,
                       .mode = mode(LedgerKind::Premise),
                       .index = static_cast<std::uint32_t>(program.strings.size()),
                       .site = instr.site});
    program.strings.emplace_back("this wait is taken never to time out");
  }
  std::swap(program.code, changed);
  return code.size() != changed.size();
}

}  // namespace smemlint::ir
