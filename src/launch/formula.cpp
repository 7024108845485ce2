#include "smemlint/launch/formula.h"

#include "alternatives.h"
#include "narrowed_launch.h"
#include "smemlint/ir/architecture.h"
#include "smemlint/ir/limits.h"
#include "smemlint/symbolic/executor.h"
#include "smemlint/symbolic/solver.h"

namespace smemlint::launch {
namespace {

using namespace symbolic;
using ir::Type;

/// The condition under which a choice among kernels may be the one at `address`.
Term mayBe(Terms& terms, Term callee, std::int64_t address, llvm::DenseMap<Term, Term>& known) {
  const Node node = terms[callee];
  if (node.op != ir::Op::Select)
    return terms.constantOf(callee).value_or(address) == address ? kTrue : kFalse;
  if (const auto entry = known.find(callee); entry != known.end()) return entry->second;
  const Term then = mayBe(terms, node.args[1], address, known);
  const Term result = terms.select(node.args[0], then, mayBe(terms, node.args[2], address, known));
  return known[callee] = result;
}

/// CUDA refuses a launch that asks for more shared memory than any GPU has, so no conversion has cut the
/// number short. A constant gets a finding instead.
Term hasValidBytes(Terms& terms, const LaunchTerms& launch) {
  Term bytes = launch.operands.at(ir::kDynamicBytes);
  while (terms[bytes].op == ir::Op::Convert && terms.isInteger(terms[bytes]) &&
         sizeOf(terms[bytes].type) >= 4)
    bytes = terms[bytes].args[0];
  return terms.constantOf(bytes) ? kTrue : terms.isBetween(bytes, 0, kMoreThanAnyGpuHas);
}

}  // namespace

std::optional<Dim3> extentsAt(const OperandValues& values, unsigned first) {
  if (!values.contains(first) || !values.contains(first + 1) || !values.contains(first + 2))
    return std::nullopt;
  const auto extent = [&](unsigned axis) {
    return static_cast<std::uint32_t>(std::clamp<std::int64_t>(values.at(first + axis), 0, INT32_MAX));
  };
  return Dim3{extent(0), extent(1), extent(2)};
}

LaunchFormula::LaunchFormula() : budget_(limits::kHostFormulaSteps), terms_(1, budget_) {}

std::unique_ptr<LaunchFormula> LaunchFormula::of(const ir::StandaloneSlice& host,
                                                 llvm::ArrayRef<ir::Pc> positions,
                                                 llvm::ArrayRef<std::uint32_t> versions) {
  std::unique_ptr<LaunchFormula> formula(new LaunchFormula);
  Terms& terms = formula->terms_;
  ProofSlice slice(host);
  slice.versions = versions;
  try {
    PerThreadValues lanes(terms, formula->budget_);
    Obligations found =
        SymbolicExecutor(slice, {}, SymbolicExecutor::StrideHandling::Peel, terms, lanes, formula->budget_)
            .trace();
    formula->launches_ = std::move(found.launches);
    for (const auto& [pc, term] : found.inputs) {
      // A flag is a test of a symbol.
      const Term symbol = terms[term].type == Type::Bool ? terms[term].newestSymbol : term;
      if (terms[symbol].kind == Node::Kind::Symbol) formula->inputs_.push_back({positions[pc], symbol});
    }
  } catch (const ProofDeclined&) {
    return nullptr;
  }
  formula->isLarge_ = terms.mark() > limits::kLargeFormulaTerms;
  return formula;
}

LaunchFormula::LaunchFormula(const LaunchFormula& all, std::int64_t address, llvm::ArrayRef<ir::Pc> positions)
    : budget_(limits::kHostFormulaSteps),
      terms_(all.terms_, budget_),
      isLarge_(all.isLarge_),
      launches_(all.launches_),
      inputs_(all.inputs_) {
  for (InputTerm& input : inputs_) input.pc = llvm::lower_bound(positions, input.pc) - positions.begin();
  llvm::DenseMap<Term, Term> known;
  try {
    for (LaunchTerms& launch : launches_) {
      launch.condition =
          terms_.both(launch.condition, mayBe(terms_, launch.operands.at(ir::kKernel), address, known));
      if (launch.condition != kFalse) guards_.push_back(launch.condition);
      launch.condition = terms_.both(launch.condition, hasValidBytes(terms_, launch));
    }
  } catch (const ProofDeclined&) {
    // Out of steps: the launches of other kernels stay, which covers more and not fewer.
    return;
  }
  std::erase_if(launches_, [](const LaunchTerms& launch) { return launch.condition == kFalse; });
}

std::vector<LaunchAlternative> LaunchFormula::alternatives(llvm::ArrayRef<unsigned> positions) {
  budget_ = ProofBudget(limits::kHostFormulaSteps / 4);
  std::vector<LaunchAlternative> all;
  for (const LaunchTerms& launch : launches_)
    llvm::append_range(all, splitByConstants(terms_, launch, positions));
  return all;
}

LaunchSpec LaunchFormula::specOf(const LaunchAlternative& alternative, llvm::ArrayRef<unsigned> positions) {
  LaunchTerms part;
  std::vector<Term> operands;
  for (const unsigned position : positions)
    operands.push_back(part.operands[position] = alternative.terms.operands.at(position));
  // Leaving out guards, and then operands, only adds launches.
  const auto isTooLarge = [&](Term term) {
    return terms_.termsUnder(term).size() > limits::kLaunchSpecTerms;
  };
  try {
    budget_ = ProofBudget(limits::kHostFormulaSteps);
    part.condition = partBearingOn(terms_, alternative.terms.condition, operands);
  } catch (const ProofDeclined&) {
    part.condition = kTrue;
  }
  budget_ = ProofBudget(UINT64_MAX);
  if (isTooLarge(part.condition)) {
    const std::vector<Literal> literals = terms_.literalsOf(std::exchange(part.condition, kTrue));
    for (const auto [test, holds] : llvm::reverse(literals)) {
      const Term outcome = terms_.rebuild(terms_[test], terms_[test].args);
      const Term more = terms_.both(part.condition, holds ? outcome : terms_.negate(outcome));
      if (!isTooLarge(more)) part.condition = more;
    }
  }
  for (auto& [position, term] : part.operands) {
    if (isTooLarge(term)) term = terms_.symbolLike(terms_[term], kOnUniform);
  }
  return LaunchSpec::of(terms_, part);
}

std::optional<std::vector<Dim3>> LaunchFormula::shapesOf(const LaunchAlternative& alternative) {
  if (const std::optional<Dim3> shape = extentsAt(alternative.constants, ir::kBlock))
    return std::vector{*shape};
  const LaunchSpec spec = specOf(alternative, kBlockOperands);
  std::vector<OperandValues> shapes{alternative.constants};
  for (const unsigned axis : kBlockOperands) {
    std::vector<OperandValues> finer;
    for (OperandValues shape : shapes) {
      std::optional<Range> extents = rangeOf(spec, shape, axis);
      if (!extents || !extents->clip(1, kMaxBlockSize)) continue;
      if (finer.size() + extents->steps() >= limits::kEnumeratedShapes) return std::nullopt;
      for (std::uint64_t step = 0; step <= extents->steps(); ++step) {
        shape[axis] = extents->low + static_cast<std::int64_t>(step) * extents->stride;
        if (rangeOf(spec, shape, axis)) finer.push_back(shape);
      }
    }
    shapes = std::move(finer);
  }
  std::vector<Dim3> all;
  for (const OperandValues& shape : shapes) all.push_back(*extentsAt(shape, ir::kBlock));
  std::ranges::stable_sort(all, {}, &Dim3::volume);
  return all;
}

bool LaunchFormula::isImpossible(Memo& answers, std::uint64_t steps) try {
  if (isImpossible_) return *isImpossible_;
  ProofBudget budget(steps);
  return isImpossible_.emplace(llvm::all_of(launches_, [&](const LaunchTerms& launch) {
    return !isLarge_ && checkSat(terms_, launch.condition, answers, budget) == Satisfiability::Impossible;
  }));
} catch (const ProofDeclined&) {
  return isImpossible_.emplace(false);
}

const std::set<ir::Pc>& LaunchFormula::limitedInputs() try {
  if (limited_) return *limited_;
  budget_ = ProofBudget(UINT64_MAX);
  std::set<ir::Pc>& found = limited_.emplace();
  for (const Term guard : guards_) {
    const std::vector<Term> originals = symbolsUnder(terms_, guard);
    NarrowedLaunch scratch(LaunchSpec::of(terms_, {guard}));
    const std::optional<AssumedLaunch>& assumed = scratch.launch;
    for (const auto& [pc, symbol] : assumed ? inputs_ : std::vector<InputTerm>()) {
      const auto original = llvm::find(originals, symbol);
      if (original == originals.end()) continue;
      // A guard often tests a 64-bit size as an int.
      const Term input = assumed->symbols[original - originals.begin()];
      const Term narrow = scratch.terms.convert(Type::I32, input);
      if (std::min(scratch.terms[input].range.high, scratch.terms[narrow].range.high) <=
          limits::kLargestSolvedInput)
        found.insert(pc);
    }
  }
  return found;
} catch (const ProofDeclined&) {
  return limited_.emplace();
}

std::optional<Range> rangeOf(const LaunchSpec& spec, const OperandValues& fixed, unsigned position) try {
  const NarrowedLaunch scratch(spec, fixed);
  return scratch.launch ? std::optional(scratch.terms[scratch.launch->operands.at(position)].range)
                        : std::nullopt;
} catch (const ProofDeclined&) {
  return spec.nodes[spec.launch.operands.at(position)].range;
}

}  // namespace smemlint::launch
