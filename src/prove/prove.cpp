#include "smemlint/prove/prove.h"

#include <fmt/format.h>

#include "attempt.h"
#include "smemlint/ir/dependence.h"
#include "smemlint/ir/limits.h"

namespace smemlint::prove {
namespace {

using facts::LaunchCase;
using facts::Proof;
using ir::Op;

using ir::LedgerKind;

void requireFragment(const ir::Code& code) {
  for (const ir::Instr& instr : code) {
    // The ledger has it as a condition.
    if (isExternal(instr)) continue;
    if (instr.op == Op::Opaque) throw ProofDeclined{"the prover cannot see into this code", instr.site};
    if (!has(instr.op, ir::kProvable))
      throw ProofDeclined{fmt::format("the prover does not cover {}", traitsOf(instr.op).name), instr.site};
  }
}

/// The launch without the arguments that the code does not read.
LaunchCase relevantPart(LaunchCase launch, const ir::Code& code) {
  std::erase_if(launch.arguments, [&](const auto& argument) {
    return llvm::none_of(
        code, [&](const ir::Instr& instr) { return instr.op == Op::Param && instr.index == argument.first; });
  });
  return launch;
}

/// Thrown when two stores clash in a slice that lacks their values.
struct ValuesNeeded {};

/// The attempts for one kernel, which share a budget.
class Attempts {
 public:
  Attempts(const ir::StandaloneSlice& slice, ir::Detail detail, const Options& options, Memo& answers)
      : slice_(slice),
        solver_(answers),
        budget_(options.steps),
        suspects_(options.suspects),
        mayAskForValues_(detail == ir::Detail::Addresses) {}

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
  using enum SymbolicExecutor::Scaling;

  /// The costly ways, for strides that are powers of two.
  bool tryPowersOfTwo(const LaunchCase& launch) {
    try {
      const std::vector<LaunchCase> cases = std::move(latestCases_);
      if (cases.empty()) return latest_->obligations().couldPeel && attempt(launch, Peel);
      return llvm::all_of(cases, [&](const LaunchCase& each) { return attempt(each, Peel); });
    } catch (const ProofDeclined&) {
      return false;
    }
  }

  bool attempt(const LaunchCase& launch, SymbolicExecutor::Scaling scaling) {
    latest_.emplace(slice_, launch, scaling, solver_, budget_);
    latestCases_ = latest_->cases();
    if (latestCases_.size() == 1) return attempt(LaunchCase(latestCases_.front()), scaling);
    if (latest_->check()) {
      proof_.ledger.add(latest_->premises());
      return true;
    }
    if (mayAskForValues_ && latest_->lacksValues()) throw ValuesNeeded();
    return false;
  }

  Slice slice_;
  Solver solver_;
  Budget budget_;
  bool suspects_;
  bool mayAskForValues_;
  std::optional<Attempt> latest_;
  std::vector<LaunchCase> latestCases_;
  std::set<LaunchCase> tried_;
  Proof proof_;
};

Proof declined(const Location& where, std::string reason) {
  Proof proof;
  proof.ledger.add(LedgerKind::Obstacle, where, std::move(reason));
  return proof;
}

/// `answers` holds only the solver's, so it has no bearing on the result.
Proof proveSlice(const ir::StandaloneSlice& slice, ir::Detail detail, llvm::ArrayRef<LaunchCase> launches,
                 const Options& options, Memo* answers) {
  try {
    requireFragment(slice.program.code);
    return Attempts(slice, detail, options, *answers).proveAll(launches);
  } catch (const ProofDeclined& obstacle) {
    return declined(slice.program.sites[obstacle.site].where, obstacle.reason);
  } catch (const ValuesNeeded&) {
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
            const Options& options, Memo* memo) {
  if (launches.empty()) return declined({}, "no valid launch is known");
  if (const auto barriers = unevenGridBarriers(kernel, slicer.pointsTo()); !barriers.empty())
    return declined(kernel.sites[barriers.front()].where, ir::kUnevenGridBarrier);
  Memo own;
  const auto proveWith = [&](ir::Detail detail) {
    const ir::StandaloneSlice slice = standaloneSlice(kernel, slicer, detail);
    return memo != nullptr ? memo->call<proveSlice>(slice, detail, launches, options, memo)
                           : proveSlice(slice, detail, launches, options, &own);
  };
  // Stored values are costly, and matter only once two stores clash.
  const Proof proof = proveWith(ir::Detail::Addresses);
  return proof.lacksValues ? proveWith(ir::Detail::SharedValues) : proof;
}

}  // namespace smemlint::prove
