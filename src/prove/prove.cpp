#include "smemlint/prove/prove.h"

#include <fmt/format.h>

#include "attempt.h"
#include "smemlint/ir/dependence.h"

namespace smemlint::prove {
namespace {

using facts::LaunchCase;
using facts::Proof;
using ir::Op;

using ir::LedgerKind;

constexpr std::uint64_t kMostSteps = 100'000'000;
constexpr std::uint64_t kFewestSteps = 5'000'000;
constexpr std::uint64_t kStepsOfTemplate = 800'000'000;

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

/// The attempts for one kernel, which share a budget.
class Attempts {
 public:
  Attempts(const ir::Program& program, const ir::Slicer& slicer, const Options& options,
           bool followsTranscripts)
      : program_(program),
        slicer_(slicer),
        solver_(options.transcripts, followsTranscripts),
        budget_(options.steps),
        suspects_(options.suspects) {
    addresses_.emplace(program, slicer_.pointsTo(), slicer_.kernel(ir::Detail::Addresses));
    requireFragment(addresses_->code);
    if (const auto barriers = unevenGridBarriers(program, slicer.pointsTo()); !barriers.empty())
      throw ProofDeclined{ir::kUnevenGridBarrier, barriers.front()};
  }

  Proof proveAll(llvm::ArrayRef<LaunchCase> launches) {
    for (const LaunchCase& given : launches) {
      if (given.block.volume() > kMaxBlockSize) throw ProofDeclined{"no block has that many threads"};
      const LaunchCase general{given.block};
      const LaunchCase specific = relevantPart(given, addresses_->code);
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

  [[nodiscard]] bool tookValues() const { return values_.has_value(); }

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
    latest_.emplace(values_ ? *values_ : *addresses_, launch, scaling, solver_, budget_);
    latestCases_ = latest_->cases();
    if (latestCases_.size() == 1) return attempt(LaunchCase(latestCases_.front()), scaling);
    if (latest_->check()) {
      proof_.ledger.add(latest_->premises());
      return true;
    }
    // Stored values are costly, and matter only once two stores clash.
    if (values_ || !latest_->lacksValues()) return false;
    values_.emplace(program_, slicer_.pointsTo(), slicer_.kernel(ir::Detail::SharedValues));
    return attempt(launch, scaling);
  }

  const ir::Program& program_;
  const ir::Slicer& slicer_;
  Solver solver_;  ///< Its own, since what Z3 has been asked before steers its search.
  Budget budget_;
  bool suspects_;
  std::optional<Slice> addresses_;
  std::optional<Slice> values_;
  std::optional<Attempt> latest_;
  std::vector<LaunchCase> latestCases_;
  std::set<LaunchCase> tried_;
  Proof proof_;
};

}  // namespace

std::uint64_t stepsFor(std::uint32_t instantiations, bool thorough) {
  return thorough ? kMostSteps : std::clamp(kStepsOfTemplate / instantiations, kFewestSteps, kMostSteps);
}

Proof prove(const ir::Program& kernel, const ir::Slicer& slicer, llvm::ArrayRef<LaunchCase> launches,
            const Options& options) {
  std::optional<Attempts> attempts;
  Proof proof;
  try {
    if (launches.empty()) throw ProofDeclined{"no valid launch is known"};
    try {
      proof = attempts.emplace(kernel, slicer, options, true).proveAll(launches);
    } catch (const Solver::OffScript&) {
      proof = attempts.emplace(kernel, slicer, options, false).proveAll(launches);
    }
  } catch (const ProofDeclined& declined) {
    proof.ledger.add(LedgerKind::Obstacle, kernel.sites[declined.site].where, declined.reason);
  }
  proof.tookValues = attempts && attempts->tookValues();
  return proof;
}

}  // namespace smemlint::prove
