#include "smemlint/prove/prove.h"

#include <fmt/format.h>

#include "attempt.h"
#include "smemlint/ir/dependence.h"
#include "smemlint/ir/limits.h"

namespace smemlint::prove {
namespace {

using ir::LedgerKind;
using ir::Op;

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

/// The cases that cover a launch, from the one that says least about it to the launch itself.
std::vector<LaunchCase> generalizationsOf(const LaunchCase& launch) {
  std::vector<LaunchCase> cases{{launch.block}, {launch.block, launch.arguments}, launch};
  cases.erase(llvm::unique(cases), cases.end());
  return cases;
}

/// Thrown when two stores clash in a slice that lacks their values.
struct StoredValuesNeeded {};

class SliceProver {
 public:
  SliceProver(const ir::StandaloneSlice& slice, ir::SliceContents detail, const ProverOptions& options,
              Memo& answers)
      : slice_(slice),
        detail_(detail),
        answers_(answers),
        budget_(options.steps),
        boundsBudget_(options.suspects ? options.steps : options.steps / 4),
        suspects_(options.suspects) {}

  Proof proveAll(llvm::ArrayRef<LaunchCase> launches) {
    for (const auto [index, given] : llvm::enumerate(launches)) {
      if (given.block.volume() > kMaxBlockSize) throw ProofDeclined{"no block has that many threads"};
      current_ = index;
      const std::vector<LaunchCase> cases = generalizationsOf(relevantPart(given, slice_.code));
      const auto ordered =
          llvm::find_if(cases, [&](const LaunchCase& each) { return isOrdered(each, cases); });
      if (ordered == cases.end()) return {.ledger = obstacles_, .counterexamples = proof_.counterexamples};
      if (proof_.counterexamples.size() == limits::kCounterexamples) continue;
      const LaunchCase& covered = proveBounds(*ordered, cases.back());
      if (!llvm::is_contained(proof_.launches, covered)) proof_.launches.push_back(covered);
      // After an index that is not proved, the other launches can only give counterexamples.
      if (!suspects_ && proof_.ledger.has(LedgerKind::Obstacle)) break;
    }
    proof_.holds = !proof_.ledger.has(LedgerKind::Obstacle);
    if (!proof_.holds) proof_.ledger.drop(ir::VerdictEffect::Conditions);
    return proof_;
  }

 private:
  using enum SymbolicExecutor::StrideHandling;

  /// Whether `launch`, which is one of `cases`, is free of races and divergence.
  bool isOrdered(const LaunchCase& launch, const std::vector<LaunchCase>& cases) {
    const auto [known, isNew] = ordered_.try_emplace(launch, false);
    if (isNew) known->second = attempt(launch, Summarize);
    if (!isNew || known->second) return known->second;
    obstacles_ = explainFailure();
    // Doubling loops need constants, and a formula adds few.
    if (launch.arguments != cases.back().arguments) return false;
    std::optional<Counterexample> counterexample;
    if (suspects_ && launch == cases.back()) counterexample = latest_->solve(failure_->conditions);
    known->second = (!launch.spec || !latestCases_.empty()) && tryPowersOfTwo(launch);
    if (!known->second) add(std::move(counterexample));
    return known->second;
  }

  /// Retries with loop peeling and a case split on a power-of-two argument. Both are costly.
  bool tryPowersOfTwo(const LaunchCase& launch) {
    const ProofBudget before = budget_;
    try {
      const std::vector<LaunchCase> cases = std::move(latestCases_);
      if (cases.empty()) return latest_->obligations().couldPeel && attempt(launch, Peel);
      return llvm::all_of(cases, [&](const LaunchCase& each) { return attempt(each, Peel); });
    } catch (const ProofDeclined&) {
      budget_ = before;
      return false;
    }
  }

  bool attempt(const LaunchCase& launch, SymbolicExecutor::StrideHandling scaling) {
    latest_.emplace(slice_, launch, scaling, answers_, budget_);
    latestCases_ = latest_->cases();
    if (latestCases_.size() == 1) return attempt(LaunchCase(latestCases_.front()), scaling);
    failure_ = latest_->checkOrder();
    if (!failure_) proof_.ledger.add(latest_->premises());
    if (failure_ && detail_ == ir::SliceContents::Addresses && lacksValues()) throw StoredValuesNeeded();
    return !failure_;
  }

  /// True if the attempt failed on two stores whose values, missing from the slice, might be equal.
  [[nodiscard]] bool lacksValues() const {
    if (failure_->second == ir::kNoPc) return false;
    const ir::Instr& first = slice_.code[failure_->first];
    const ir::Instr& second = slice_.code[failure_->second];
    return first.op == Op::Store && second.op == Op::Store && first.args.size() + second.args.size() < 4;
  }

  [[nodiscard]] ir::Ledger explainFailure() const {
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

  /// Checks the indices under `general` and, if that says too little, under `launch`. Returns the case that
  /// it took.
  const LaunchCase& proveBounds(const LaunchCase& general, const LaunchCase& launch) {
    const bool needsBytes = launch.givesBytes() && !general.givesBytes();
    if (!needsBytes && general != launch && isInBounds(general, /*isLastTry=*/false)) return general;
    isInBounds(launch, /*isLastTry=*/true);
    return launch;
  }

  /// On the last try, what is not proved goes into the ledger.
  bool isInBounds(const LaunchCase& launch, bool isLastTry) {
    const auto [known, isNew] = inBounds_.try_emplace({launch, isLastTry}, false);
    if (!isNew) return known->second;
    // Bounds have steps of their own, so that they cannot cost the proof of a later launch.
    std::swap(budget_, boundsBudget_);
    try {
      if (!latest_ || latest_->launch() != launch)
        latest_.emplace(slice_, launch, Summarize, answers_, budget_);
      UnprovedBounds unproved = latest_->checkBounds();
      if (isLastTry && unproved.open) tryHarder(launch, unproved);
      known->second = !unproved.open;
      if (known->second || isLastTry) enter(unproved);
    } catch (const ProofDeclined& obstacle) {
      if (isLastTry)
        proof_.ledger.add(LedgerKind::Obstacle, slice_.program.sites[obstacle.site].where,
                          "its indices might leave their arrays, since " + obstacle.reason);
    }
    std::swap(budget_, boundsBudget_);
    return known->second;
  }

  /// Tries an argument that must be a power of two value by value, and unrolls more loops.
  void tryHarder(const LaunchCase& launch, UnprovedBounds& unproved) {
    std::vector<LaunchCase> cases = latest_->cases();
    if (cases.empty() && !latest_->obligations().couldPeel) return;
    if (cases.empty()) cases = {launch};
    unproved = {};
    for (const LaunchCase& each : cases) {
      const UnprovedBounds part = latest_.emplace(slice_, each, Peel, answers_, budget_).checkBounds();
      unproved.onData.insert(part.onData.begin(), part.onData.end());
      unproved.open = part.open;
      if (part.open) return;
    }
  }

  void enter(const UnprovedBounds& unproved) {
    proof_.ledger.add(latest_->premises());
    for (const Pc pc : unproved.onData)
      proof_.ledger.add(LedgerKind::DataIndex, slice_.placeOf(pc),
                        "an index that rests on data is taken to stay in bounds");
    if (!unproved.open) return;
    const Pc pc = unproved.open->first;
    proof_.ledger.add(LedgerKind::Obstacle, slice_.placeOf(pc), "this index might leave its array");
    if (suspects_ && suspected_.insert(pc).second) add(latest_->solve(unproved.open->conditions));
  }

  void add(std::optional<Counterexample> counterexample) {
    if (!counterexample) return;
    counterexample->launch = current_;
    counterexample->detail = detail_;
    proof_.counterexamples.push_back(std::move(*counterexample));
  }

  ProofSlice slice_;
  ir::SliceContents detail_;
  Memo& answers_;
  ProofBudget budget_;
  ProofBudget boundsBudget_;
  bool suspects_;
  std::size_t current_ = 0;  ///< The launch being proved.
  std::optional<ProofAttempt> latest_;
  std::vector<LaunchCase> latestCases_;
  std::optional<UnprovedObligation> failure_;
  ir::Ledger obstacles_;
  std::map<LaunchCase, bool> ordered_;
  std::map<std::pair<LaunchCase, bool>, bool> inBounds_;
  std::set<Pc> suspected_;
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
    const ir::StandaloneSlice slice = standaloneSlice(kernel, slicer.pointsTo(), slicer.kernel(detail));
    return memo != nullptr ? memo->call<proveSlice>(slice, detail, launches, options, memo)
                           : proveSlice(slice, detail, launches, options, &own);
  };
  const Proof proof = proveWith(ir::SliceContents::Addresses);
  return proof.lacksValues ? proveWith(ir::SliceContents::SharedValues) : proof;
}

}  // namespace smemlint::prove
