#include "smemlint/launch/formula.h"

#include "alternatives.h"
#include "smemlint/ir/architecture.h"
#include "smemlint/ir/limits.h"
#include "smemlint/symbolic/executor.h"
#include "smemlint/symbolic/solver.h"

namespace smemlint::launch {
namespace {

using namespace symbolic;
using ir::Type;

/// A table for one short computation, which needs no limit on its steps.
struct ScratchTerms {
  ProofBudget budget{UINT64_MAX};
  Terms terms{1, budget};
};

bool isSymbol(const Node& node) { return node.kind == Node::Kind::Symbol; }

std::vector<Term> symbolsUnder(const Terms& terms, llvm::ArrayRef<Term> roots) {
  std::vector<Term> found = terms.termsUnder(roots);
  std::erase_if(found, [&](Term term) { return !isSymbol(terms[term]); });
  return found;
}

/// Drops the tests of `condition` that share no input with `operands`, even by way of other tests.
Term partBearingOn(Terms& terms, Term condition, llvm::ArrayRef<Term> operands) {
  std::map<Term, std::vector<Term>> pending;
  for (const Term test : testsOf(terms, condition)) pending[test] = symbolsUnder(terms, test);
  llvm::DenseSet<Term> symbols(llvm::from_range, symbolsUnder(terms, operands));
  llvm::DenseSet<Term> kept;
  const auto keepIfRelated = [&](const auto& entry) {
    if (llvm::none_of(entry.second, [&](Term symbol) { return symbols.contains(symbol); })) return false;
    symbols.insert_range(entry.second);
    return kept.insert(entry.first).second;
  };
  while (std::erase_if(pending, keepIfRelated) != 0) {
  }
  return terms.project(condition, kept);
}

bool holdUnder(Terms& terms, llvm::ArrayRef<Term> conditions, const std::map<Term, std::int64_t>& values) {
  Substitution evaluate(terms, kRank,
                        [&](Term symbol) { return terms.constant(terms[symbol].type, values.at(symbol)); });
  return llvm::all_of(conditions, [&](Term condition) { return evaluate(condition) == kTrue; });
}

/// Solves `conditions`, with the integers that are usually positive as modest sizes if that is possible.
SolverResult solveForSizes(Terms& terms, const std::vector<Term>& conditions, llvm::ArrayRef<Term> symbols,
                           const std::map<Term, std::int64_t>& usual, Memo& answers, ProofBudget& budget) {
  std::vector<Term> modest = conditions;
  for (const Term symbol : symbols) {
    const Type type = terms[symbol].type;
    const bool isPositive = sizeOf(type) > 1 && (!usual.contains(symbol) || usual.at(symbol) > 0);
    if (type == Type::Ptr)
      modest.push_back(terms.negate(terms.equals(symbol, 0)));
    else if (!isFloat(type))
      modest.push_back(terms.isBetween(symbol, isPositive ? 1 : 0, limits::kLargestSolvedInput));
  }
  const SolverResult model = findModel(terms, modest, symbols, answers, budget);
  return model.verdict == Satisfiability::Impossible ? findModel(terms, conditions, symbols, answers, budget)
                                                     : model;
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
                                                 const llvm::DenseSet<std::uint32_t>& exposed) {
  std::unique_ptr<LaunchFormula> formula(new LaunchFormula);
  Terms& terms = formula->terms_;
  ProofSlice slice(host);
  slice.exposed = &exposed;
  try {
    PerThreadValues lanes(terms, formula->budget_);
    Obligations found =
        SymbolicExecutor(slice, {}, SymbolicExecutor::StrideHandling::Peel, terms, lanes, formula->budget_)
            .trace();
    formula->launches_ = std::move(found.launches);
    for (const auto& [pc, term] : found.inputs) {
      // A flag is a test of a symbol.
      const Term symbol = terms[term].type == Type::Bool ? terms[term].newestSymbol : term;
      if (isSymbol(terms[symbol])) formula->inputs_.push_back({pc, symbol});
    }
  } catch (const ProofDeclined&) {
    return nullptr;
  }
  return formula;
}

std::vector<LaunchAlternative> LaunchFormula::alternatives(llvm::ArrayRef<unsigned> positions) {
  budget_ = ProofBudget(limits::kHostFormulaSteps);
  std::vector<LaunchAlternative> all;
  for (const LaunchTerms& launch : launches_)
    llvm::append_range(all, splitByConstants(terms_, launch, positions));
  return all;
}

LaunchSpec LaunchFormula::specOf(const LaunchAlternative& alternative, llvm::ArrayRef<unsigned> positions) {
  budget_ = ProofBudget(limits::kHostFormulaSteps);
  LaunchTerms part;
  std::vector<Term> operands;
  for (const unsigned position : positions)
    operands.push_back(part.operands[position] = alternative.terms.operands.at(position));
  try {
    part.condition = partBearingOn(terms_, alternative.terms.condition, operands);
  } catch (const ProofDeclined&) {
    part.condition = kTrue;
  }
  budget_ = ProofBudget(UINT64_MAX);
  return LaunchSpec::of(terms_, part);
}

std::vector<Dim3> LaunchFormula::shapesOf(const LaunchAlternative& alternative) {
  if (const std::optional<Dim3> shape = extentsAt(alternative.constants, ir::kBlock)) return {*shape};
  const LaunchSpec spec = specOf(alternative, kBlockOperands);
  std::vector<OperandValues> shapes{alternative.constants};
  for (const unsigned axis : kBlockOperands) {
    std::vector<OperandValues> finer;
    for (OperandValues shape : shapes) {
      std::optional<Range> extents = rangeOf(spec, shape, axis);
      if (!extents || !extents->clip(1, kMaxBlockSize)) continue;
      if (finer.size() + extents->steps() >= limits::kEnumeratedShapes) return {};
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

std::optional<InputValues> LaunchFormula::solve(const OperandValues& wanted, const InputValues& usual,
                                                Memo& answers) try {
  budget_ = ProofBudget(limits::kHostFormulaSteps);
  Term made = kFalse;
  for (const LaunchTerms& launch : launches_) {
    Term condition = launch.condition;
    for (const auto& [position, value] : wanted) {
      if (launch.operands.contains(position))
        condition = terms_.both(condition, terms_.equals(launch.operands.at(position), value));
    }
    made = terms_.either(made, condition);
  }
  std::map<Term, std::int64_t> preferred;
  for (const auto& [pc, symbol] : inputs_) {
    if (usual.contains(pc)) preferred.emplace(symbol, usual.at(pc));
  }
  const std::vector<Term> symbols = symbolsUnder(terms_, made);
  const SolverResult model = solveForSizes(terms_, {made}, symbols, preferred, answers, budget_);
  if (model.verdict != Satisfiability::Possible) return std::nullopt;

  std::map<Term, std::int64_t> values;
  for (const auto [symbol, value] : llvm::zip(symbols, model.values))
    values[symbol] =
        isFloat(terms_[symbol].type) && preferred.contains(symbol) ? preferred.at(symbol) : value;
  for (auto& [symbol, value] : values) {
    if (!preferred.contains(symbol) || preferred.at(symbol) == value) continue;
    const std::int64_t solved = std::exchange(value, preferred.at(symbol));
    if (!holdUnder(terms_, made, values)) value = solved;
  }
  InputValues inputs;
  for (const auto& [pc, symbol] : inputs_) {
    const Type type = terms_[symbol].type;
    // A pointer keeps the address of its buffer, unless it must be null.
    if (values.contains(symbol) && !isFloat(type) && (type != Type::Ptr || values.at(symbol) == 0))
      inputs.emplace(pc, values.at(symbol));
  }
  return inputs;
} catch (const ProofDeclined&) {
  return std::nullopt;
}

std::set<ir::Pc> LaunchFormula::limitedInputs() {
  budget_ = ProofBudget(UINT64_MAX);
  std::set<ir::Pc> found;
  for (const LaunchTerms& launch : launches_) {
    std::vector<Term> roots{launch.condition};
    llvm::append_range(roots, llvm::make_second_range(launch.operands));
    const std::vector<Term> originals = symbolsUnder(terms_, roots);
    ScratchTerms scratch;
    const std::optional<AssumedLaunch> assumed =
        assumeLaunch(scratch.terms, LaunchSpec::of(terms_, launch), {});
    for (const auto& [pc, symbol] : assumed ? inputs_ : std::vector<InputTerm>()) {
      const auto original = llvm::find(originals, symbol);
      if (original != originals.end() &&
          scratch.terms[assumed->symbols[original - originals.begin()]].range.high <=
              limits::kLargestSolvedInput)
        found.insert(pc);
    }
  }
  return found;
}

std::optional<Range> rangeOf(const LaunchSpec& spec, const OperandValues& fixed, unsigned position) {
  ScratchTerms scratch;
  const std::optional<AssumedLaunch> assumed = assumeLaunch(scratch.terms, spec, fixed);
  return assumed ? std::optional(scratch.terms[assumed->operands.at(position)].range) : std::nullopt;
}

}  // namespace smemlint::launch
