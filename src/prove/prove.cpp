#include "smemlint/prove/prove.h"

#include "checker.h"
#include "smemlint/ir/slice.h"
#include "tracer.h"

namespace smemlint::prove {
namespace {

using facts::LaunchCase;
using facts::Proof;
using ir::Op;
using ir::Type;

constexpr std::uint64_t kMostSteps = 100'000'000;
constexpr std::uint64_t kFewestSteps = 5'000'000;

/// The more a file has cost, the less its next kernel gets, so that hundreds of instantiations stay bearable.
std::uint64_t allowance(std::uint64_t spentOnFile) {
  return kMostSteps - std::min(spentOnFile / 8, kMostSteps - kFewestSteps);
}

void requireFragment(const ir::Code& code) {
  for (const ir::Instr& instr : code) {
    if (instr.op == Op::Opaque) throw Declined{"the prover cannot see into this code", instr.site};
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

/// One try at a proof, for one slice and one launch.
class Attempt {
 public:
  Attempt(const Slice& slice, const LaunchCase& launch, Solver& solver, Budget& budget)
      : slice_(slice),
        launch_(launch),
        solver_(solver),
        budget_(budget),
        terms_(launch.block.volume(), budget),
        lanes_(terms_, budget),
        tracer_(slice, launch, terms_, lanes_, budget),
        obligations_(tracer_.trace()),
        failure_(Checker(slice, obligations_, terms_, lanes_, solver, budget).firstFailure()) {}

  [[nodiscard]] bool succeeded() const { return !failure_; }
  [[nodiscard]] bool passesReturned() const { return obligations_.passesReturned; }

  /// Whether it failed on two stores of which the slice has dropped a value, so that they might agree.
  [[nodiscard]] bool lacksValues() const {
    if (!failure_ || failure_->second == ir::kNoPc) return false;
    const ir::Instr& first = slice_.code[failure_->first];
    const ir::Instr& second = slice_.code[failure_->second];
    return first.op == Op::Store && second.op == Op::Store && first.args.size() + second.args.size() < 4;
  }

  Proof explain() {
    const ir::Instr& first = slice_.code[failure_->first];
    Proof proof{.sites = {first.site}, .suspicion = suspicion()};
    if (failure_->second != ir::kNoPc) {
      proof.obstacle = "two threads might touch the same element";
      proof.sites.push_back(slice_.code[failure_->second].site);
    } else {
      proof.obstacle = first.op == Op::Loop ? "threads might leave this loop in different iterations"
                                            : "only a part of the block might reach this barrier";
    }
    return proof;
  }

 private:
  /// Inputs that break the failed obligation and are small enough to run.
  std::optional<facts::Suspicion> suspicion() {
    constexpr std::int64_t kLargestInput = 1 << 14;
    std::vector<Term> conditions = failure_->conditions;
    if (conditions.empty()) return std::nullopt;
    std::vector<Term> inputs(tracer_.blockIndex().begin(), tracer_.blockIndex().end());
    std::vector<std::uint32_t> parameters;
    for (const auto [index, term] : llvm::enumerate(tracer_.parameters())) {
      if (term == kNoTerm || isFloat(terms_[term].type) || terms_[term].type == Type::Ptr) continue;
      inputs.push_back(term);
      parameters.push_back(index);
    }
    for (const Term input : inputs) {
      const Term number = terms_.convert(Type::U64, input);
      if (!terms_.constantOf(input))
        conditions.push_back(
            terms_.apply(Op::Le, Type::U64, number, terms_.constant(Type::U64, kLargestInput)));
    }
    const Solver::Answer answer = solver_.check(terms_, conditions, inputs, budget_);
    if (answer.verdict != Solver::Verdict::Possible) return std::nullopt;
    facts::Suspicion found{.launch = {launch_.block}};
    std::copy_n(answer.values.begin(), 3, found.blockIndex.begin());
    for (const auto [index, value] : llvm::zip(parameters, llvm::drop_begin(answer.values, 3)))
      found.launch.arguments[index] = value;
    return found;
  }

  const Slice& slice_;
  LaunchCase launch_;
  Solver& solver_;
  Budget& budget_;
  Terms terms_;
  Lanes lanes_;
  Tracer tracer_;
  Obligations obligations_;
  std::optional<Failure> failure_;
};

/// The attempts for one kernel, which share a budget.
class Attempts {
 public:
  Attempts(const ir::Program& program, Solver& solver, Budget& budget)
      : program_(program), slicer_(program), solver_(solver), budget_(budget) {
    addresses_.emplace(program, slicer_.pointsTo(), slicer_.kernel(ir::Detail::Addresses));
    requireFragment(addresses_->code);
  }

  Proof proveAll(llvm::ArrayRef<LaunchCase> launches) {
    Proof proof{.holds = true};
    for (const LaunchCase& given : launches) {
      if (given.block.volume() > kMaxBlockSize) throw Declined{"no block has that many threads"};
      const std::array candidates{LaunchCase{given.block}, relevantPart(given, addresses_->code)};
      for (const LaunchCase& launch : candidates) {
        if (llvm::is_contained(proof.launches, launch)) break;
        const bool last = launch == candidates.back();
        if (!last && !tried_.insert(launch).second) continue;
        const std::unique_ptr<Attempt> attempt = attemptFor(launch);
        if (!attempt->succeeded() && last) return attempt->explain();
        if (!attempt->succeeded()) continue;
        proof.launches.push_back(launch);
        proof.passesReturned |= attempt->passesReturned();
        break;
      }
    }
    return proof;
  }

 private:
  /// Stored values are costly, and matter only once two stores clash.
  std::unique_ptr<Attempt> attemptFor(const LaunchCase& launch) {
    if (!values_) {
      auto attempt = std::make_unique<Attempt>(*addresses_, launch, solver_, budget_);
      if (!attempt->lacksValues()) return attempt;
      values_.emplace(program_, slicer_.pointsTo(), slicer_.kernel(ir::Detail::SharedValues));
    }
    return std::make_unique<Attempt>(*values_, launch, solver_, budget_);
  }

  const ir::Program& program_;
  ir::Slicer slicer_;
  Solver& solver_;
  Budget& budget_;
  std::optional<Slice> addresses_;
  std::optional<Slice> values_;
  std::set<LaunchCase> tried_;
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
