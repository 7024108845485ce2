#pragma once

#include <memory>

#include "smemlint/support/memo.h"
#include "smemlint/symbolic/obligations.h"
#include "smemlint/symbolic/slice.h"

namespace smemlint::launch {

using symbolic::OperandValues;

/// Values for the inputs of host code, by the instruction that reads each.
using InputValues = std::map<ir::Pc, std::int64_t>;

/// An input as a run has read it. Reads with one key get one value.
struct UsualInput {
  std::uint64_t key = 0;
  std::int64_t value = 0;
};
using UsualInputs = std::map<ir::Pc, UsualInput>;

inline constexpr std::array<unsigned, 3> kBlockOperands{ir::kBlock, ir::kBlock + 1, ir::kBlock + 2};

/// The extents at `first` and the two operands after it, if all are known.
std::optional<Dim3> extentsAt(const OperandValues& values, unsigned first);

/// A part of the launches that a statement makes, in which some operands are constants.
struct LaunchAlternative {
  OperandValues constants;
  symbolic::LaunchTerms terms;
};

/// When a launch statement runs and with which operands, in terms of the inputs of its host code.
class LaunchFormula {
 public:
  /// Null if the host code takes too many steps. `positions` says where its instructions stand in their
  /// program.
  static std::unique_ptr<LaunchFormula> of(const ir::StandaloneSlice& host, llvm::ArrayRef<ir::Pc> positions,
                                           llvm::ArrayRef<std::uint32_t> versions);
  /// The part of a statement's launches in which it may launch the kernel at `address`. It names inputs by
  /// their place in a larger slice, the one at `positions`.
  LaunchFormula(const LaunchFormula& all, std::int64_t address, llvm::ArrayRef<ir::Pc> positions);

  /// Whether the formula is too costly to use for each of many instantiations.
  [[nodiscard]] bool isLarge() const { return isLarge_; }

  /// Splits the launches by the constants that the operands at `positions` can be. Where there would be too
  /// many, the later positions stay open.
  std::vector<LaunchAlternative> alternatives(llvm::ArrayRef<unsigned> positions);
  /// The operands at `positions`, with the guards that bear on them.
  symbolic::LaunchSpec specOf(const LaunchAlternative& alternative, llvm::ArrayRef<unsigned> positions);
  /// Every block shape of an alternative, smallest first; nullopt if they are too many.
  std::optional<std::vector<Dim3>> shapesOf(const LaunchAlternative& alternative);

  /// Finds inputs under which the launch is made with the `wanted` operands. They differ from `usual` only
  /// where and as far as they must.
  std::optional<InputValues> solve(const OperandValues& wanted, const UsualInputs& usual, Memo& answers,
                                   std::uint64_t steps);

  /// Whether the guards are shown to contradict each other. The solver is not asked about a large formula.
  bool isImpossible(Memo& answers, std::uint64_t steps);

  /// The instructions that read an input to which the guards set an upper limit.
  const std::set<ir::Pc>& limitedInputs();

 private:
  LaunchFormula();

  symbolic::ProofBudget budget_;
  symbolic::Terms terms_;
  bool isLarge_ = false;
  bool isTooLargeToSolve_ = false;
  std::vector<symbolic::LaunchTerms> launches_;
  std::vector<symbolic::Term>
      guards_;  ///< The conditions of the launches, without CUDA's limit on their bytes.
  std::vector<symbolic::InputTerm> inputs_;  ///< Each term is a symbol.
  std::optional<std::set<ir::Pc>> limited_;
  std::optional<bool> isImpossible_;
};

/// The values that an operand can have if `fixed` holds. Empty if the launch is then impossible.
std::optional<symbolic::Range> rangeOf(const symbolic::LaunchSpec& spec, const OperandValues& fixed,
                                       unsigned position);

}  // namespace smemlint::launch
