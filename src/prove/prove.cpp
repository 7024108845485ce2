#include "smemlint/prove/prove.h"

#include <fmt/format.h>

#include "checker.h"
#include "smemlint/ir/dependence.h"
#include "smemlint/ir/limits.h"
#include "smemlint/symbolic/executor.h"

namespace smemlint::prove {
namespace {

using facts::LaunchCase;
using facts::Proof;
using ir::LedgerKind;
using ir::Op;
using ir::Type;

void requireFragment(const ir::Code& code) {
  for (const ir::Instr& instr : code) {
    // Allow calls of external functions: the report already lists them as assumptions.
    if (isExternal(instr)) continue;
    if (instr.op == Op::Opaque) throw ProofDeclined{"the prover cannot see into this code", instr.site};
    if (!has(instr.op, ir::kProvable))
      throw ProofDeclined{fmt::format("the prover does not cover {}", traitsOf(instr.op).name), instr.site};
  }
}

LaunchCase relevantPart(LaunchCase launch, const ir::Code& code) {
  std::erase_if(launch.arguments, [&](const auto& argument) {
    return llvm::none_of(
        code, [&](const ir::Instr& instr) { return instr.op == Op::Param && instr.index == argument.first; });
  });
  return launch;
}

/// One try at a proof, for one slice and one launch.
class ProofAttempt {
 public:
  ProofAttempt(const ProofSlice& slice, const LaunchCase& launch, SymbolicExecutor::StrideHandling scaling,
               Memo& answers, ProofBudget& budget)
      : slice_(slice),
        launch_(launch),
        answers_(answers),
        budget_(budget),
        terms_(launch.block.volume(), budget),
        lanes_(terms_, budget),
        executor_(slice, launch, scaling, terms_, lanes_, budget),
        obligations_(executor_.trace()) {}

  bool check() {
    failure_ = firstFailure(slice_, obligations_, terms_, lanes_, answers_, budget_);
    return !failure_;
  }

  [[nodiscard]] const Obligations& obligations() const { return obligations_; }

  /// True if the proof failed on two stores whose values, missing from the slice, might be equal.
  [[nodiscard]] bool lacksValues() const {
    if (!failure_ || failure_->second == ir::kNoPc) return false;
    const ir::Instr& first = slice_.code[failure_->first];
    const ir::Instr& second = slice_.code[failure_->second];
    return first.op == Op::Store && second.op == Op::Store && first.args.size() + second.args.size() < 4;
  }

  [[nodiscard]] ir::Ledger explain() const {
    const Op op = slice_.code[failure_->first].op;
    const char* obstacle = failure_->second != ir::kNoPc ? "two threads might touch the same element"
                           : op == Op::Loop    ? "threads might leave this loop in different iterations"
                           : op == Op::Barrier ? "only a part of the block might reach this barrier"
                                               : "this call might lack a lane that it names or reads";
    ir::Ledger ledger;
    for (const Pc pc : {failure_->first, failure_->second}) {
      if (pc != ir::kNoPc) ledger.add(LedgerKind::Obstacle, slice_.placeOf(pc), obstacle);
    }
    return ledger;
  }

  [[nodiscard]] ir::Ledger premises() const {
    ir::Ledger ledger;
    for (const Pc barrier : obligations_.passReturned)
      ledger.add(LedgerKind::Premise, slice_.placeOf(barrier),
                 "threads that have returned count as arrived at a barrier");
    for (const Pc load : obligations_.uniformLoads)
      ledger.add(LedgerKind::Premise, slice_.placeOf(load),
                 "this global memory is taken not to change while the threads load it");
    return ledger;
  }

  /// Finds inputs that break the failed obligation and are small enough to run.
  std::optional<facts::SuspectInputs> suspicion() {
    constexpr std::int64_t kLargestInput = 1 << 14;
    std::vector<Term> conditions = failure_->conditions;
    if (conditions.empty()) return std::nullopt;
    std::vector<Term> inputs(executor_.blockIndex().begin(), executor_.blockIndex().end());
    const std::vector<std::uint32_t> parameters = integerParameters();
    for (const std::uint32_t index : parameters) inputs.push_back(executor_.parameters()[index]);
    for (const Term input : inputs) {
      const Term number = terms_.convert(Type::U64, input);
      if (!terms_.constantOf(input))
        conditions.push_back(
            terms_.apply(Op::Le, Type::U64, number, terms_.constant(Type::U64, kLargestInput)));
    }
    const SolverResult answer = checkSat(terms_, conditions, inputs, answers_, budget_);
    if (answer.verdict != Satisfiability::Possible) return std::nullopt;
    facts::SuspectInputs found{.launch = {launch_.block}};
    std::copy_n(answer.values.begin(), 3, found.blockIndex.begin());
    for (const auto [index, value] : llvm::zip(parameters, llvm::drop_begin(answer.values, 3)))
      found.launch.arguments[index] = value;
    return found;
  }

  /// Splits the launch by the values of an argument that must be a power of two. Empty if no argument must.
  std::vector<LaunchCase> cases() {
    for (const std::uint32_t index : integerParameters()) {
      const Term parameter = executor_.parameters()[index];
      const Type type = terms_[parameter].type;
      if (terms_[parameter].kind != Node::Kind::Symbol) continue;
      std::vector<LaunchCase> allowed;
      std::vector<Term> otherValue = obligations_.assumptions;
      bool constrained = false;
      for (const std::int64_t value : zeroAndPowersOfTwo(type)) {
        const Term number = terms_.constant(type, value);
        Substitution inCase(terms_, parameter,
                            [&](Term symbol) { return symbol == parameter ? number : symbol; });
        const auto changes = [&](Term assumption) { return inCase(assumption) != assumption; };
        const auto fails = [&](Term assumption) { return inCase(assumption) == kFalse; };
        constrained |= llvm::any_of(obligations_.assumptions, changes);
        const Term equal = terms_.apply(Op::Eq, type, parameter, number);
        otherValue.push_back(terms_.negate(equal));
        if (equal != kFalse && llvm::none_of(obligations_.assumptions, fails))
          allowed.emplace_back(launch_).arguments[index] = value;
      }
      if (constrained &&
          checkSat(terms_, otherValue, {}, answers_, budget_).verdict == Satisfiability::Impossible)
        return allowed;
    }
    return {};
  }

 private:
  [[nodiscard]] std::vector<std::uint32_t> integerParameters() const {
    std::vector<std::uint32_t> indices;
    for (const auto [index, term] : llvm::enumerate(executor_.parameters())) {
      if (term != kNoTerm && !isFloat(terms_[term].type) && terms_[term].type != Type::Ptr)
        indices.push_back(index);
    }
    return indices;
  }

  const ProofSlice& slice_;
  LaunchCase launch_;
  Memo& answers_;
  ProofBudget& budget_;
  Terms terms_;
  PerThreadValues lanes_;
  SymbolicExecutor executor_;
  Obligations obligations_;
  std::optional<UnprovedObligation> failure_;
};

/// Thrown when two stores clash in a slice that lacks their values.
struct StoredValuesNeeded {};

class SliceProver {
 public:
  SliceProver(const ir::StandaloneSlice& slice, ir::SliceContents detail, const ProverOptions& options,
              Memo& answers)
      : slice_(slice),
        answers_(answers),
        budget_(options.steps),
        suspects_(options.suspects),
        mayAskForValues_(detail == ir::SliceContents::Addresses) {}

  Proof proveAll(llvm::ArrayRef<LaunchCase> launches) {
    for (const LaunchCase& given : launches) {
      if (given.block.volume() > kMaxBlockSize) throw ProofDeclined{"no block has that many threads"};
      const LaunchCase general{given.block};
      const LaunchCase specific = relevantPart(given, slice_.code);
      if (llvm::is_contained(proof_.launches, general) || llvm::is_contained(proof_.launches, specific))
        continue;
      if (general != specific && tried_.insert(general).second && attempt(general, Summarize)) {
        proof_.launches.push_back(general);
        continue;
      }
      if (!attempt(specific, Summarize)) {
        Proof failed{.ledger = latest_->explain()};
        if (suspects_) failed.suspicion = latest_->suspicion();
        if (!tryPowersOfTwo(specific)) return failed;
      }
      proof_.launches.push_back(specific);
    }
    proof_.holds = true;
    return proof_;
  }

 private:
  using enum SymbolicExecutor::StrideHandling;

  /// Retries with loop peeling and a case split on a power-of-two argument. Both are costly.
  bool tryPowersOfTwo(const LaunchCase& launch) {
    try {
      const std::vector<LaunchCase> cases = std::move(latestCases_);
      if (cases.empty()) return latest_->obligations().couldPeel && attempt(launch, Peel);
      return llvm::all_of(cases, [&](const LaunchCase& each) { return attempt(each, Peel); });
    } catch (const ProofDeclined&) {
      return false;
    }
  }

  bool attempt(const LaunchCase& launch, SymbolicExecutor::StrideHandling scaling) {
    latest_.emplace(slice_, launch, scaling, answers_, budget_);
    latestCases_ = latest_->cases();
    if (latestCases_.size() == 1) return attempt(LaunchCase(latestCases_.front()), scaling);
    if (latest_->check()) {
      proof_.ledger.add(latest_->premises());
      return true;
    }
    if (mayAskForValues_ && latest_->lacksValues()) throw StoredValuesNeeded();
    return false;
  }

  ProofSlice slice_;
  Memo& answers_;
  ProofBudget budget_;
  bool suspects_;
  bool mayAskForValues_;
  std::optional<ProofAttempt> latest_;
  std::vector<LaunchCase> latestCases_;
  std::set<LaunchCase> tried_;
  Proof proof_;
};

Proof declined(const Location& where, std::string reason) {
  Proof proof;
  proof.ledger.add(LedgerKind::Obstacle, where, std::move(reason));
  return proof;
}

/// `answers` only caches solver queries, and does not affect the result.
Proof proveSlice(const ir::StandaloneSlice& slice, ir::SliceContents detail,
                 llvm::ArrayRef<LaunchCase> launches, const ProverOptions& options, Memo* answers) {
  try {
    requireFragment(slice.program.code);
    return SliceProver(slice, detail, options, *answers).proveAll(launches);
  } catch (const ProofDeclined& obstacle) {
    return declined(slice.program.sites[obstacle.site].where, obstacle.reason);
  } catch (const StoredValuesNeeded&) {
    return {.lacksValues = true};
  }
}

}  // namespace

std::uint64_t stepsFor(std::uint32_t instantiations, bool thorough) {
  return thorough ? limits::kMostProofSteps
                  : std::clamp(limits::kProofStepsPerTemplate / instantiations, limits::kFewestProofSteps,
                               limits::kMostProofSteps);
}

Proof prove(const ir::Program& kernel, const ir::Slicer& slicer, llvm::ArrayRef<LaunchCase> launches,
            const ProverOptions& options, Memo* memo) {
  if (launches.empty()) return declined({}, "no valid launch is known");
  if (const auto barriers = unevenGridBarriers(kernel, slicer.pointsTo()); !barriers.empty())
    return declined(kernel.sites[barriers.front()].where, ir::kUnevenGridBarrier);
  Memo own;
  const auto proveWith = [&](ir::SliceContents detail) {
    const ir::StandaloneSlice slice = standaloneSlice(kernel, slicer, detail);
    return memo != nullptr ? memo->call<proveSlice>(slice, detail, launches, options, memo)
                           : proveSlice(slice, detail, launches, options, &own);
  };
  const Proof proof = proveWith(ir::SliceContents::Addresses);
  return proof.lacksValues ? proveWith(ir::SliceContents::SharedValues) : proof;
}

}  // namespace smemlint::prove
