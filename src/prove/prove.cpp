#include "smemlint/prove/prove.h"

#include "attempt.h"
#include "smemlint/ir/slice.h"

namespace smemlint::prove {
namespace {

using facts::LaunchCase;
using facts::Proof;
using ir::Op;

constexpr std::uint64_t kMostSteps = 100'000'000;
constexpr std::uint64_t kFewestSteps = 5'000'000;

/// The more a file has cost, the less its next kernel gets, so that hundreds of instantiations stay bearable.
std::uint64_t allowance(std::uint64_t spentOnFile) {
  return kMostSteps - std::min(spentOnFile / 8, kMostSteps - kFewestSteps);
}

void requireFragment(const ir::Code& code) {
  for (const ir::Instr& instr : code) {
    if (instr.op == Op::Opaque && instr.as<ir::OpaqueKind>() != ir::OpaqueKind::External)
      throw Declined{"the prover cannot see into this code", instr.site};
    if (instr.op == Op::AsyncCopy)
      throw Declined{"the prover does not cover asynchronous copies", instr.site};
    if (instr.op >= Op::AsyncArrive && instr.op <= Op::MbarrierWait && instr.op != Op::Barrier &&
        instr.op != Op::WarpSync)
      throw Declined{"the prover does not cover named and split barriers", instr.site};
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
  Attempts(const ir::Program& program, Solver& solver, Budget& budget)
      : program_(program), slicer_(program), solver_(solver), budget_(budget) {
    addresses_.emplace(program, slicer_.pointsTo(), slicer_.kernel(ir::Detail::Addresses));
    requireFragment(addresses_->code);
  }

  Proof proveAll(llvm::ArrayRef<LaunchCase> launches) {
    for (const LaunchCase& given : launches) {
      if (given.block.volume() > kMaxBlockSize) throw Declined{"no block has that many threads"};
      const LaunchCase general{given.block};
      const LaunchCase specific = relevantPart(given, addresses_->code);
      if (llvm::is_contained(proof_.launches, general) || llvm::is_contained(proof_.launches, specific))
        continue;
      if (general != specific && tried_.insert(general).second && attempt(general, Summarize)) {
        proof_.launches.push_back(general);
        continue;
      }
      if (!attempt(specific, Summarize)) {
        Proof failed = latest_->explain();
        failed.suspicion = latest_->suspicion();
        if (!persevere(specific)) return failed;
      }
      proof_.launches.push_back(specific);
    }
    proof_.holds = true;
    return proof_;
  }

 private:
  using enum Tracer::Scaling;

  /// The costly ways, for strides that are powers of two.
  bool persevere(const LaunchCase& launch) {
    try {
      const std::vector<LaunchCase> cases = latest_->cases();
      if (cases.empty()) return latest_->obligations().couldPeel && attempt(launch, Peel);
      return llvm::all_of(cases, [&](const LaunchCase& each) { return attempt(each, Peel); });
    } catch (const Declined&) {
      return false;
    }
  }

  bool attempt(const LaunchCase& launch, Tracer::Scaling scaling) {
    latest_.emplace(values_ ? *values_ : *addresses_, launch, scaling, solver_, budget_);
    if (const std::vector<LaunchCase> cases = latest_->cases(); cases.size() == 1)
      return attempt(cases.front(), scaling);
    if (latest_->check()) {
      proof_.passesReturned |= latest_->obligations().passesReturned;
      return true;
    }
    // Stored values are costly, and matter only once two stores clash.
    if (values_ || !latest_->lacksValues()) return false;
    values_.emplace(program_, slicer_.pointsTo(), slicer_.kernel(ir::Detail::SharedValues));
    return attempt(launch, scaling);
  }

  const ir::Program& program_;
  ir::Slicer slicer_;
  Solver& solver_;
  Budget& budget_;
  std::optional<Slice> addresses_;
  std::optional<Slice> values_;
  std::optional<Attempt> latest_;
  std::set<LaunchCase> tried_;
  Proof proof_;
};

}  // namespace

Prover::Prover() : solver_(std::make_unique<Solver>()) {}
Prover::~Prover() = default;

Proof Prover::prove(const ir::Program& kernel, llvm::ArrayRef<LaunchCase> launches) {
  if (launches.empty()) return {.obstacle = "no launch is known"};
  Budget budget(allowance(spent_));
  Proof proof;
  try {
    proof = Attempts(kernel, *solver_, budget).proveAll(launches);
  } catch (const Declined& declined) {
    proof = {.obstacle = declined.reason, .sites = {declined.site}};
  }
  spent_ += budget.spent();
  return proof;
}

}  // namespace smemlint::prove
